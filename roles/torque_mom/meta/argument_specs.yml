---
argument_specs:
  main:
    short_description: Repair a MOM's config and the modes that it checks, and send it SIGHUP
    description:
      - Judges all hosts of the play together, so run it in a play that includes the server.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(torque_mom/) holds templates to use in place of the role's.
      muster_torque_server:
        type: list
        elements: str
        description: The server, or the two of a failover pair.
      muster_torque_home:
        type: path
        description: TORQUE's home, where it is not found unaided.
      muster_torque_version:
        type: raw
        description: The TORQUE version, where it is not found unaided.
      muster_torque_usecp:
        type: raw
        description: Every C($usecp) line that the MOM should have, as a list of texts such as C(*:/home /home).
      muster_torque_mom_settings:
        type: dict
        description: Other directives that the MOM should have, by name.
      muster_golden_host:
        type: str
        description: The host whose settings are right, where nothing is declared.
