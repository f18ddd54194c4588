# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation alone: the work is done on the controller, by the action plugin of this name."""

DOCUMENTATION = r"""
module: muster_stage
short_description: Render the calling role's repairs
description:
  - Renders the repairs that C(muster_plan) gave this role, with its templates or those in C(muster_template_dir).
options: {}
attributes:
  check_mode:
    description: Runs in check mode, and changes nothing.
    support: full
author: The Muster developers
"""

EXAMPLES = r"""
- name: Render the repairs
  muster_stage:
"""

RETURN = r"""
rules:
  description: The rules whose repairs were staged.
  returned: success
  type: list
  elements: str
"""
