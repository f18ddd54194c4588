---
- name: Make this role's repairs, from its templates
  ansible.builtin.import_role:
    name: repair
  vars:
    repair_role: htcondor
