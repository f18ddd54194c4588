---
- name: Let slurmd's su past the filter
  ansible.builtin.import_playbook: ../../playbooks/remediate.yml
  vars:
    muster_approve: all
