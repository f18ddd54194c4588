---
addresses: [192.0.2.2/24]
cpus: 16
versions: {torque: 6.1.3}
