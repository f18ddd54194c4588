---
- name: Repair the cluster
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Find what to repair
      ansible.builtin.import_role:
        name: repair
        tasks_from: plan

    - name: Stage the repairs of names and trust
      ansible.builtin.import_role:
        name: host_trust
        tasks_from: stage

    - name: Stage the repairs of TORQUE's server
      ansible.builtin.import_role:
        name: torque_server
        tasks_from: stage

    - name: Stage the repairs of TORQUE's MOMs
      ansible.builtin.import_role:
        name: torque_mom
        tasks_from: stage

    - name: Write them, in one call for each host
      ansible.builtin.import_role:
        name: repair
        tasks_from: commit
