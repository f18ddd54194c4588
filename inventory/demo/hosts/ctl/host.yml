---
addresses: [198.51.100.1/24]
versions: {slurm: 25.11.3, sssd: 2.10.1}
modes:
  /etc/munge/munge.key: "0400 munge:munge"
  /etc/sssd/sssd.conf: "0600 root:root"
