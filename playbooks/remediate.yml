---
- name: Repair the cluster
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Make the repairs
      ansible.builtin.import_role:
        name: repair
        rolespec_validate: false  # Muster checks its variables itself, without another process for each host.
