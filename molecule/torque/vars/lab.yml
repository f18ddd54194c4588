---
lab_subnet: 10.213.1.0/24
lab_gateway: 10.213.1.1

# The three hosts that need a repair are each reached in a different way, and node01 has both handicaps.
lab_nodes:
  head: {address: 10.213.1.10, group: servers}
  login1: {address: 10.213.1.20, group: logins}
  node01: {address: 10.213.1.101, group: compute, requiretty: true, platform_python: true}
  node02: {address: 10.213.1.102, group: compute, requiretty: true}
  node03: {address: 10.213.1.103, group: compute}
  node04: {address: 10.213.1.104, group: compute, platform_python: true}
