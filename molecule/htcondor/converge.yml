---
- name: Repair the pool
  ansible.builtin.import_playbook: ../../playbooks/remediate.yml
  vars:
    muster_approve: all
