# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation alone: the work is done on the controller, by the action plugin of this name."""

DOCUMENTATION = r"""
module: muster_ready
short_description: Say whether hosts can take jobs, and what each lacks
description:
  - Judges the hosts of C(muster_ready_hosts) against all that C(muster_collect) has read.
  - With C(muster_job_as), and not in check mode, it also runs a test job on each node that is otherwise ready.
  - C(muster_verdict) then fails each host that is not ready.
options:
  step:
    description:
      - V(judge) comes first, with C(run_once).
      - V(jobs) runs for each host, and submits the test jobs from those that were chosen for that.
      - V(report) comes last, with C(run_once). It also writes C(muster_report_file), as text or JSON.
    type: str
    required: true
    choices: [judge, jobs, report]
extends_documentation_fragment:
  - muster_action
"""

EXAMPLES = r"""
- name: Judge the chosen hosts
  muster_ready:
    step: judge
  run_once: true
"""

RETURN = r"""
ready:
  description: The hosts that are ready.
  returned: from the step report
  type: list
  elements: str
not_ready:
  description: The hosts that are not.
  returned: from the step report
  type: list
  elements: str
unknown:
  description: The hosts that could not be judged.
  returned: from the step report
  type: list
  elements: str
"""
