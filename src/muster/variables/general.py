"""Variables that belong to no one system."""

from muster.variables.schema import Variable, text, words

ROOT = Variable("muster_root", text)
ROLES = Variable("muster_roles", words)
PEER_GROUP = Variable("muster_peer_group", text)
GOLDEN_HOST = Variable("muster_golden_host", text)
TEMPLATE_DIR = Variable("muster_template_dir", text)

APPROVE = Variable("muster_approve", words, is_for_run=True)
JOB_SCRIPT = Variable("muster_job_script", text, is_for_run=True)
REPORT_FILE = Variable("muster_report_file", text, is_for_run=True)
