---
addresses: [192.0.2.12/24]
cpus: 16
versions: {torque: 6.1.3}
modes:
  /var/spool/torque/mom_priv/config: "0644 root:root"
  /var/spool/torque/spool: "1777 root:root"
  /var/spool/torque/undelivered: "1777 root:root"
