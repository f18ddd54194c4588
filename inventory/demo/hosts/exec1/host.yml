---
addresses: [203.0.113.2/24]
cpus: 16
versions: {htcondor: 23.0.1}
