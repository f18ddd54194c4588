# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation alone: the work is done on the controller, by the action plugin of this name."""

DOCUMENTATION = r"""
module: muster_begin
short_description: Let Muster's roles that follow one another share their work
description:
  - The first task of the roles C(repair) and C(validate). A play of your own tasks does not need it.
  - A role leaves its work to the next if nothing runs between them, and both run under the same conditions.
options:
  role:
    description: The role whose repairs are wanted. By default, those of every role.
    type: str
  repairs:
    description: False for a role that only judges.
    type: bool
    default: true
extends_documentation_fragment:
  - muster_action
"""

EXAMPLES = r"""
- name: Look for a role that follows this one
  muster_begin:
    role: slurm
  run_once: true
"""

RETURN = r"""
plans:
  description: False if the next role makes this one's repairs.
  returned: for a role that repairs
  type: bool
reports:
  description: False if the next role prints the report.
  returned: for a role that repairs
  type: bool
roles:
  description: This role and those that have left their repairs to it. Empty for every role.
  returned: for a role that repairs
  type: list
  elements: str
is_read:
  description: Whether the previous role has read the hosts, and has changed none.
  returned: for a role that only judges
  type: bool
"""
