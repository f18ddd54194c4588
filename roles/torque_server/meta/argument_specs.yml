---
argument_specs:
  main:
    short_description: Repair the nodes file while pbs_server is stopped, and server_name on any host
    description:
      - Judges all hosts of the play together, so run it in a play that includes the server.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(torque_server/) holds templates to use in place of the role's.
      muster_torque_server:
        type: list
        elements: str
        description: The server, or the two of a failover pair.
      muster_torque_home:
        type: path
        description: TORQUE's home, where it is not found unaided.
