---
addresses: [192.0.2.1/24]
cpus: 16
versions: {torque: 6.1.3}
qmgr: |
  set server scheduling = True
