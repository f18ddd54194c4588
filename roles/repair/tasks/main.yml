---
- name: Repair the play's hosts together
  tags: [muster, repair]
  block:
    - name: Look for a role that follows this one  # noqa: run-once[task]
      muster_begin:
        role: "{{ repair_role | default(omit) }}"
      run_once: true
      register: repair_begun

    - name: Leave the repairs to the next role
      ansible.builtin.meta: end_role
      when: not repair_begun.plans | default(true)

    - name: Read each host, and undo what an interrupted run has left
      muster_collect:
        for_repair: true

    - name: Read the hosts behind relays  # noqa: run-once[task]
      muster_gather:
      run_once: true

    - name: Plan the repairs, and rehearse them  # noqa: run-once[task]
      muster_plan:
        role: "{{ repair_role | default(omit) }}"
        roles: "{{ repair_begun.roles | default(omit) }}"
        shared_files: true
        stages: true
      run_once: true
      register: repair_planned

    - name: Start the servers' daemons before the nodes'
      ansible.builtin.include_tasks: servers.yml
      loop: "{{ repair_planned.stages }}"
      loop_control:
        loop_var: repair_stage

    - name: Repair one canary for each kind of change
      muster_commit:
        canaries: true

    - name: Repair the rest, in growing batches
      muster_commit:

    - name: Reconfigure each cluster whose hosts all have their files
      muster_commit:
        finish: true

    - name: Put back each shared file that one of its readers did not take
      muster_commit:
        settle: writers

    - name: Reload the other readers of each shared file that was put back
      muster_commit:
        settle: readers

    - name: Report what is left  # noqa: run-once[task]
      muster_judge:
      run_once: true
      when: repair_begun.reports | default(true)

    - name: Mark each host that was not read
      muster_verdict:
        fail_on_errors: false
      when: repair_begun.reports | default(true)
