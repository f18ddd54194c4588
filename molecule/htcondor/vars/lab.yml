---
lab_subnet: 10.213.3.0/24
lab_gateway: 10.213.3.1
lab_suite: trixie
lab_packages: [condor]
lab_command: /sbin/init
lab_run_options: [--systemd=always]
lab_idle_units: [condor]

lab_nodes:
  cm: {address: 10.213.3.10, group: managers}
  exec1: {address: 10.213.3.101, group: execute}
  exec2: {address: 10.213.3.102, group: execute}
