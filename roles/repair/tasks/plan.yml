---
- name: Read each host
  muster_collect:

- name: Choose the repairs  # noqa: run-once[task]
  muster_plan:
  run_once: true
