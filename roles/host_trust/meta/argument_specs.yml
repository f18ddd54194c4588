---
argument_specs:
  main:
    short_description: Repair /etc/hosts, the hostname and /etc/hosts.equiv
    description:
      - Judges all hosts of the play together, so run it in a play that includes the server.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(host_trust/) holds templates to use in place of the role's.
      muster_torque_submit_hosts:
        type: list
        elements: str
        description: Hosts that must be able to submit, beside those of the inventory.
