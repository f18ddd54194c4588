# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation alone: the work is done on the controller, by the action plugin of this name."""

DOCUMENTATION = r"""
module: muster_plan
short_description: Plan the repairs for every host of the play
description:
  - Takes the safe repairs, and those that C(muster_approve) names. Use it with C(run_once), after C(muster_collect).
  - Applies them to the snapshot in memory, and refuses one that would not clear its finding, or would add an error.
  - With C(muster_plan_file), checks that saved plan instead.
options:
  role:
    description: Plan only this role's repairs.
    type: str
  roles:
    description: Plan the repairs of these roles, in place of O(role)'s. An empty list stands for every role.
    type: list
    elements: str
  shared_files:
    description: Repair files that hosts share. The play must then have both C(muster_commit) tasks with C(settle).
    type: bool
    default: false
  stages:
    description:
      - Have servers whose daemons are started go first.
      - The play must then have a C(muster_commit) task with C(stage) for each of RV(stages), before the canaries.
    type: bool
    default: false
extends_documentation_fragment:
  - muster_action
"""

EXAMPLES = r"""
- name: Choose the repairs
  muster_plan:
  run_once: true
"""

RETURN = r"""
run:
  description: The run's id, for C(muster rollback).
  returned: success
  type: str
hosts_to_repair:
  description: The hosts that have a repair.
  returned: success
  type: list
  elements: str
stages:
  description: The stages in which servers are repaired, in their order.
  returned: success
  type: list
  elements: int
"""
