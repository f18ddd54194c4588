---
# What an administrator would write without Muster: facts, then a stat and a slurp of twelve files.
- name: Read twelve files from each node
  hosts: compute
  vars:
    wanted:
      - /etc/hosts
      - /etc/hostname
      - /etc/hosts.equiv
      - /etc/resolv.conf
      - /etc/nsswitch.conf
      - /etc/security/limits.conf
      - /var/spool/torque/server_name
      - /var/spool/torque/mom_priv/config
      - /var/spool/torque/pbs_environment
      - /etc/condor/condor_config
      - /etc/condor/condor_config.local
      - /etc/sssd/sssd.conf
  tasks:
    - name: Look at the files
      ansible.builtin.stat:
        path: "{{ item }}"
        get_attributes: false
        get_checksum: false
        get_mime: false
      loop: "{{ wanted }}"

    - name: Read them
      ansible.builtin.slurp:
        src: "{{ item }}"
      loop: "{{ wanted }}"
