---
# What `muster check -i`, `show` and `collect` run. With -e muster_snapshot_file=PATH, it saves a snapshot.
- name: Read the cluster
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Read each host
      muster_collect:

    - name: Read the hosts behind relays  # noqa: run-once[task]
      muster_gather:
      run_once: true
