---
- name: Say whether the chosen hosts can take jobs
  tags: [muster, ready]
  block:
    - name: Read each host
      muster_collect:

    - name: Read the hosts behind relays  # noqa: run-once[task]
      muster_gather:
      run_once: true

    - name: Judge the chosen hosts  # noqa: run-once[task]
      muster_ready:
        step: judge
      run_once: true

    - name: Run the test jobs, if any were asked for
      muster_ready:
        step: jobs

    - name: Say which hosts are ready  # noqa: run-once[task]
      muster_ready:
        step: report
      run_once: true
      register: ready_verdict

    - name: Fail each chosen host that is not ready
      muster_verdict:
