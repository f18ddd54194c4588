---
- name: Set up a Slurm cluster whose compute nodes admit only admins
  hosts: cluster
  gather_facts: false
  tasks:
    - name: Start the directory
      ansible.builtin.script:
        cmd: start-directory {{ lookup('ansible.builtin.file', 'directory.ldif') | b64encode }}
      when: "'servers' in group_names"
      changed_when: true

    - name: Start SSSD
      ansible.builtin.script:
        cmd: start-sssd {{ 'hpcusers' if 'logins' in group_names else 'admins' }}
      changed_when: true

    - name: Start Slurm
      ansible.builtin.script:
        cmd: start-slurm
      changed_when: true
