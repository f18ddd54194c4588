# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation alone: the work is done on the controller, by the action plugin of this name."""

DOCUMENTATION = r"""
module: muster_commit
short_description: Write a host's staged repairs
description:
  - Backs each file up, replaces it atomically, and then reloads the daemon.
  - Writes nothing if any of the files has changed since it was read.
  - Shows the exact change with C(--diff).
options: {}
attributes:
  check_mode:
    description: Runs in check mode, and changes nothing.
    support: full
author: The Muster developers
"""

EXAMPLES = r"""
- name: Write the repairs
  muster_commit:
"""

RETURN = r"""
files:
  description: The paths that changed, or would.
  returned: changed
  type: list
  elements: str
backup:
  description: The directory that holds the old files.
  returned: changed
  type: str
notes:
  description: What was done after the writing, and what is left to do.
  returned: changed
  type: list
  elements: str
"""
