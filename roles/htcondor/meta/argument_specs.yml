---
argument_specs:
  main:
    short_description: Repair a host's HTCondor configuration, check it with condor_config_val, and reconfigure
    description:
      - Judges all hosts of the play together, so run it in a play that includes the central manager.
      - Never restarts a daemon. Where a change needs a restart, it says so.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(htcondor/) holds templates to use in place of the role's.
      muster_htcondor_manager:
        type: list
        elements: str
        description: The central manager, or each of several that stand in for each other.
      muster_htcondor_settings:
        type: dict
        description: Other settings that the host should have, by name.
      muster_htcondor_password_file:
        type: path
        description: A file on the controller, plain or vaulted, with the pool password or signing key to deliver.
      muster_htcondor_config:
        type: str
        description: The first configuration file, where it is not found unaided.
      muster_htcondor_version:
        type: str
        description: The HTCondor version, where it is not found unaided.
      muster_golden_host:
        type: str
        description: The host whose settings are right, where nothing is declared.
