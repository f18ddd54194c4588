---
addresses: [203.0.113.3/24]
cpus: 16
versions: {htcondor: 23.0.1}
