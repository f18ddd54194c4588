---
- name: Repair the cluster
  ansible.builtin.import_playbook: ../../playbooks/remediate.yml
  vars:
    muster_approve: all
