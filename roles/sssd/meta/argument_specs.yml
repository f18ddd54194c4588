---
argument_specs:
  main:
    short_description: Repair SSSD's files, nsswitch.conf and the PAM account stacks of sshd and su
    description:
      - Judges all hosts of the play together, so run it in a play that includes the submit hosts and the controller.
      - A change to who has access is made only when approved, and never if it locks out the user that Ansible connects as.
    options:
      muster_approve:
        type: list
        elements: str
        description: Repairs of class review to make too, by rule, by a finding's id, or as C(all).
      muster_template_dir:
        type: path
        description: A directory on the controller whose C(sssd/) holds templates to use in place of the role's.
      muster_sssd_access_filter:
        type: str
        description: The LDAP filter that should be in force.
      muster_sssd_settings:
        type: dict
        description: Other options that the domain should have, by name. No password may be among them.
      muster_sssd_domain:
        type: str
        description: The domain that those two are for. By default, the first.
      muster_sssd_job_access:
        type: str
        choices: [su, admit]
        description:
          - How to let jobs start on nodes that refuse their users.
          - C(su), the default, lets root's su past the account stack. C(admit) admits the users in SSSD, and guards sshd.
      muster_sssd_lookup_users:
        type: list
        elements: str
        description: Users of the directory whom each host with SSSD must find.
      muster_sssd_ask_about:
        type: list
        elements: str
        description: Users whose account each host's running SSSD is asked to judge, for C(muster why).
      muster_directory_ldif:
        type: path
        description: An export of the directory, on the controller, from which to name the users affected.
      muster_golden_host:
        type: str
        description: The host whose settings are right, where nothing is declared.
