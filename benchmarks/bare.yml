---
# The least that any play can cost: one task, one connection, one Python.
- name: Read one file from each node
  hosts: all
  gather_facts: false
  tasks:
    - name: Print it
      ansible.builtin.raw: python3 -I -S -c 'print(open("/etc/hosts").read())'
      changed_when: false
