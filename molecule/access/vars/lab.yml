---
lab_subnet: 10.213.2.0/24
lab_gateway: 10.213.2.1
lab_packages:
  - ldap-utils
  - libnss-sss
  - libpam-sss
  - munge
  - openssl
  - pamtester
  - slapd
  - slurm-client
  - slurmctld
  - slurmd
  - sssd-ldap
  - sssd-tools
lab_command: /sbin/init
lab_run_options: [--systemd=always]
lab_idle_units: [slapd, slurmctld, slurmd, sssd]
lab_variables:
  # Molecule and the tests name the inventory differently, and would each get a history of their own.
  muster_state_dir: "{{ lab_directory }}/state"
  muster_directory_ldif: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}/files/directory.ldif"

lab_nodes:
  ctl: {address: 10.213.2.10, group: servers}
  login1: {address: 10.213.2.20, group: logins}
  c1: {address: 10.213.2.101, group: compute}
  c2: {address: 10.213.2.102, group: compute}
  c3: {address: 10.213.2.103, group: compute}
