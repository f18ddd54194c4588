---
argument_specs:
  main:
    short_description: Make the repairs of every system, canaries first, and report what is left
    description:
      - Each system's role is this one, for that system's repairs alone. The variables of those roles hold here too.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(ROLE/) holds templates to use in place of that role's.
      muster_plan_file:
        type: str
        description: A plan that C(muster plan) has saved, to carry out in place of a new one.
      muster_batch_size:
        type: raw
        description: The most hosts in one batch. The default is 50.
      muster_max_share:
        type: raw
        description: Stop before any write if more than this percentage of the hosts would change.
      muster_unattended:
        type: raw
        description: True to take no approval, and to repeat no repair that was rolled back.
      muster_backup_days:
        type: raw
        description: How long a host keeps its backups. The default is 90.
