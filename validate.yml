---
- name: Validate the cluster
  ansible.builtin.import_playbook: playbooks/validate.yml
