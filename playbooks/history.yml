---
- name: Say what past runs have changed
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  tasks:
    - name: Read the history  # noqa: run-once[task]
      muster_history:
      run_once: true
