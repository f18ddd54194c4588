---
- name: Make this role's repairs, from its templates
  ansible.builtin.import_role:
    name: repair
    rolespec_validate: false
  vars:
    repair_role: slurm
  tags: [muster, slurm]
