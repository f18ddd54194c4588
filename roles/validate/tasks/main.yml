---
- name: Read each host
  muster_collect:

- name: Read the hosts behind relays  # noqa: run-once[task]
  muster_gather:
  run_once: true

- name: Judge the cluster  # noqa: run-once[task]
  muster_judge:
  run_once: true

- name: Fail each host that has an error
  muster_verdict:
