---
- name: Write the staged repairs
  muster_commit:

- name: Read the repaired hosts again
  muster_collect:
    only_if_repaired: true

- name: Report what is left  # noqa: run-once[task]
  muster_judge:
  run_once: true

- name: Mark each host that was not read
  muster_verdict:
    fail_on_errors: false
