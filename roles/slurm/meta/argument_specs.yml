---
argument_specs:
  main:
    short_description: Repair Slurm's files and directories, munge's key and Open OnDemand's cluster files
    description:
      - Judges all hosts of the play together, so run it in a play that includes the controller.
      - Checks slurm.conf with C(scontrol), reloads each slurmd, and reconfigures the cluster once all hosts have their files.
      - Gives a blank or cloned node its files, its key and its line, and starts its daemons.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(slurm/) holds templates to use in place of the role's.
      muster_slurm_settings:
        type: dict
        description: Settings that slurm.conf should have, by key. Those of a file beside it go under its name, such as C(cgroup.conf).
      muster_munge_key_file:
        type: path
        description: A file on the controller, plain or vaulted, with the key to deliver.
      muster_slurm_conf:
        type: path
        description: The path of slurm.conf, where it is not found unaided.
      muster_slurm_version:
        type: raw
        description: The Slurm version, where it is not found unaided.
      muster_golden_host:
        type: str
        description: Set for the controller, the host whose slurm.conf and key are right.
