---
# What `muster check -i`, `show` and `collect` run. The command itself does the rest.
- name: Read the cluster
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Read each host
      muster_collect:
