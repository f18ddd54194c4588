---
lab_subnet: 10.213.4.0/24
lab_gateway: 10.213.4.1
lab_packages: [cron]
lab_command: /sbin/init
lab_run_options: [--systemd=always]

lab_nodes:
  controller: {address: 10.213.4.5, group: controllers}
  head: {address: 10.213.4.10, group: servers}
  node01: {address: 10.213.4.101, group: compute}
  node02: {address: 10.213.4.102, group: compute}
  node03: {address: 10.213.4.103, group: compute}
