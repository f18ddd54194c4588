---
- name: Find what to repair
  ansible.builtin.import_role:
    name: repair
    tasks_from: plan

- name: Stage this role's share
  ansible.builtin.import_tasks: stage.yml

- name: Write it
  ansible.builtin.import_role:
    name: repair
    tasks_from: commit
