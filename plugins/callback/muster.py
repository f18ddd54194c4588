"""Ansible's usual output, without a second telling of the report."""

from typing import Any

from ansible.plugins.callback.default import CallbackModule as Default

DOCUMENTATION = r"""
name: muster
type: stdout
short_description: The default output, without a block for each host that Muster's report has named
description:
  - A thousand nodes with one fault would otherwise push the report off the screen. The recap still counts them.
extends_documentation_fragment:
  - ansible.builtin.default_callback
  - ansible.builtin.result_format_callback
"""


class CallbackModule(Default):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "muster"

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not result.result.get("reported"):
            super().v2_runner_on_failed(result, ignore_errors)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        if not result.result.get("reported"):
            super().v2_runner_on_unreachable(result)
