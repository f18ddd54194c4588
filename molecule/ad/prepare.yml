---
- name: Set up a domain
  hosts: cluster
  gather_facts: false
  tasks:
    - name: Start the domain controller
      ansible.builtin.script:
        cmd: start-domain {{ lookup('ansible.builtin.file', 'domain.ldif') | b64encode }}
      changed_when: true
