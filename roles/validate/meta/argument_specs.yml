---
argument_specs:
  main:
    short_description: Judge the play's hosts together, and fail each that has an error
    description:
      - Writes nothing on a host, with or without C(--check). A host that could not be read is marked unreachable.
      - The variables of the other roles say what is right here too.
    options:
      muster_fail_on:
        type: str
        description: The least severity that fails a host. C(error), the default, C(warning), C(info) or C(never).
      muster_select:
        type: list
        elements: str
        description: Rules whose findings alone count.
      muster_ignore:
        type: list
        elements: str
        description: Rules whose findings don't count.
      muster_report_file:
        type: str
        description: A file on the controller that also gets the report, in the format of its suffix.
      muster_snapshot_file:
        type: str
        description: A file on the controller in which to save what was read.
      muster_golden_host:
        type: str
        description: The host whose settings are right, where nothing is declared.
      muster_files_only:
        type: raw
        description: True to read nothing of the running system.
      muster_waivers:
        type: raw
        description: Findings that are accepted for a time, each with C(rule), C(reason), C(expires) and C(hosts).
