import pytest
from systems.slurm.sites import CLUSTER_FILE, CONF, EVERY, PORTAL_FILE

MISREAD, UNKNOWN = "portal-file-misread", "portal-cluster-unknown"
JOB = "  job:\n    adapter: slurm\n"
ACL = "  acls:\n    - adapter: group\n      groups: [hpc]\n      type: allowlist\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "severity"),
    [
        (JOB, "    job:\n      adapter: slurm\n", 6, "error"),
        (JOB, "job:\n  adapter: slurm\n", 6, "error"),
        (JOB, "  job:\n  adapter: slurm\n", 7, "error"),
        ("v2:", "V2:", 1, "error"),
        ("job:", "jobs:", 6, "error"),
        ("adapter:", "adaptor:", 7, "error"),
        ("adapter: slurm", "bin: /usr/bin", 6, "error"),
        ("adapter: slurm", "adapter:slurm", 6, "error"),
        ("slurm", "SLURM", 7, "error"),
        ("slurm", "slurm\n    bin_overrides:", 8, "error"),
        (JOB, JOB + "  acls:\n    adapter: group\n", 8, "error"),
        (JOB, JOB + ACL.replace("allowlist", "allow"), 9, "error"),
        (JOB, JOB + ACL.replace("[hpc]", "hpc"), 9, "error"),
        ("slurm", "<%= adapter %>", 7, "error"),
        ("slurm", "torque", 7, "error"),
        (CLUSTER_FILE, "- v2\n", 1, "error"),
        ("login.site.test", "<%= host %>", 5, "warning"),
        ("host: login.site.test", "default: true", 4, "warning"),
        (CLUSTER_FILE, "v2:\n  metadata:\n    title: HPC\n", 1, "warning"),
        ("slurm", "ours", 7, "warning"),
        ("slurm", "slurm\n    submit-host: login", 8, "warning"),
        ("slurm", "slurm\n  bin: /opt/slurm/bin", 8, "warning"),
        ("slurm", "slurm\n    batch_connect:\n      ssh_allow: false", 8, "warning"),
        ("host:", "hots:", 5, "warning"),
        ("metadata", "meta_data", 2, "warning"),
    ],
)
def test_what_the_portal_misreads(site, old, new, line, severity):
    site.swap("portal", PORTAL_FILE, old, new)
    site.fires(MISREAD, "portal", PORTAL_FILE, line, severity)


@pytest.mark.parametrize(
    "text",
    [
        CLUSTER_FILE + ACL + "  custom:\n    job:\n      adapter: ours\n  batch_connect:\n",
        CLUSTER_FILE + "    host: ctl\n    lib: /usr/lib\n    bin_overrides: {}\n",
        CLUSTER_FILE.replace(JOB, ""),
        CLUSTER_FILE.replace("slurm", "pbspro"),
        CLUSTER_FILE + "  custom:\n    ours: <%= for_an_app %>\n",
        "---\n# v2:\n",
        "v1:\n  title: Old\n",
    ],
)
def test_files_that_the_portal_takes(site, text):
    site.write("portal", PORTAL_FILE, text)
    site.silent(MISREAD)


def test_a_cluster_name_needs_slurmdbd(site):
    site.append("portal", PORTAL_FILE, "    cluster: hpc\n")
    site.fires(UNKNOWN, "portal", PORTAL_FILE, 8)
    site.append(EVERY, CONF, "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=192.0.2.99\n")
    site.silent(UNKNOWN)
    site.swap("portal", PORTAL_FILE, "cluster: hpc", "cluster: hcp")
    site.fires(UNKNOWN, "portal", PORTAL_FILE, 8, "warning")


def test_an_unknown_cluster_may_be_the_databases_if_the_portal_offers_its_own_too(site):
    site.append(EVERY, CONF, "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=192.0.2.99\n")
    own = site.read("portal", PORTAL_FILE)
    site.append("portal", PORTAL_FILE, "    cluster: my_cluster\n")
    site.fires(UNKNOWN, "portal", PORTAL_FILE, 8, "warning")
    site.write("portal", PORTAL_FILE.replace(".yml", "-own.yml"), own)
    site.silent(UNKNOWN)
    assert site.unknown() == ["portal: only slurmdbd knows whether there is a cluster my_cluster"]


@pytest.mark.parametrize(
    "setting", ["bin: /opt/bin/", "conf: '/opt/slurm.conf'", "bin_overrides: {squeue: /opt/squeue}"]
)
def test_commands_and_configuration_must_be_where_the_commands_run(site, setting):
    site.append("portal", PORTAL_FILE, f"    {setting}\n")
    site.write("portal", "/opt/other", "")
    site.silent("path-missing")
    site.mode("portal", "/opt", "0755 root:root")
    site.fires("path-missing", "portal", PORTAL_FILE, 8)
    site.append("portal", PORTAL_FILE, "    submit_host: login\n")
    site.silent("path-missing")


def test_a_submit_host_that_does_not_resolve_may_be_an_alias(site):
    site.append("portal", PORTAL_FILE, "    submit_host: nowhere\n")
    site.fires("endpoint-unresolved", "portal", PORTAL_FILE, 8, "warning")


def test_users_must_be_able_to_read_the_file_unless_it_is_for_a_group(site):
    site.mode("portal", PORTAL_FILE, "0640 root:staff")
    site.silent("path-denied")
    site.mode("portal", PORTAL_FILE, "0600 root:root")
    site.fires("path-denied", "portal", PORTAL_FILE)
