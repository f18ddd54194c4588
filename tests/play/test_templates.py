"""A site's templates have Ansible's filters and the host's variables, and no secret."""

import gzip
import json

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret
from systems.torque.sites import CONFIG

from muster.rules.managed import claims

USECP = "$usecp {{ pattern }}:{{ source }} {{ target }}  {{ comment | regex_replace('^#', '##') }}\n"
FULL = """\
{{ ansible_managed | comment(prefix='', postfix='') | trim }}
# {{ rack | regex_replace('r(\\\\d)', 'row \\\\1') }} {{ 'on' if flag else 'off' }} {{ site.name }} {{ size + 1 }}
# {{ hostvars[groups.compute[0]].rack }} {{ group_names | map('ansible.builtin.regex_replace', '^c', 'C') | join }}
# {{ inventory_hostname is match('n') }} {{ lacking | default('none') }}
"""
RENDERED = """\
# Ansible managed (Muster)
# row 2 off hpc 5
# r1 Compute
# True none
$usecp *:/home /home  ## {{ 7*7 }}
"""
SECRET = "correct-horse"


@pytest.fixture
def template(site, tmp_path):
    site.swap("n2", CONFIG, "*:/home /home", "*:/home/ /home # {{ 7*7 }}")
    (tmp_path / "torque_mom").mkdir()

    def write(text):
        (tmp_path / "torque_mom/usecp.j2").write_text(text + USECP)
        return "-e", f"muster_template_dir={tmp_path}"

    return write


def test_on_a_tree_the_variables_are_those_of_host_yml_and_the_command(site, template, muster, tmp_path):
    site.facts("n1", vars={"rack": "r1"})
    site.facts("n2", vars={"rack": "r2", "flag": False, "size": 1, "site": {"name": "hpc", "password": SECRET}})
    options = (*template(FULL), "-e", "{size: 4}")
    assert muster("plan", site.top, *options, "-o", tmp_path / "plan")[2] == ""
    assert muster("apply", tmp_path / "plan")[::2] == (0, "")
    assert site.read("n2", CONFIG).endswith(RENDERED)
    assert claims(site.read("n2", CONFIG).encode()) == [], "Muster's own header holds no later repair"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ db_password | default('') | b64encode }}", "db_password holds a secret"),
        ("{{ site }}", "site.token holds a secret"),
        ("{{ site.url }}", "site.url holds a secret"),
        ("{{ hostvars.n1.passwords.db }}", "passwords.db holds a secret"),
        ("{{ muster_digest_key }}", "muster_digest_key holds a secret"),
        ("{{ sealed }}", "sealed is vaulted"),
        ("password = {{ word }}", "would write a variable as a secret"),
        ("{{ lookup('env', 'HOME') }}", "a lookup may fetch a secret"),
        ("{{ sealed | unvault('x') }}", "the filter unvault may fetch a secret"),
        ("{{ word | no_such }}", "No filter named 'no_such'"),
        ("{{ word | no.such.filter }}", "No filter named 'no.such.filter'"),
    ],
)
def test_a_template_that_wants_a_secret_fails(site, template, muster, tmp_path, text, cause):
    (tmp_path / "vars.yml").write_text(
        f"{{db_password: {SECRET}, site: {{token: {SECRET}, url: 'http://u:{SECRET}@h'}}, passwords: {{db: {SECRET}}},"
        f" muster_digest_key: {SECRET * 2}, word: {SECRET}, sealed: !vault '$ANSIBLE_VAULT;1.1;AES256 00'}}"
    )
    status, output, error = muster("fix", site.top, *template(f"# {text}\n"), "-e", f"@{tmp_path}/vars.yml")
    assert (status, output, cause in error, SECRET in error) == (2, "", True, False), error


def test_in_a_play_the_variables_are_ansibles_without_the_vaulted(site, template, muster, tmp_path, monkeypatch):
    def sealed(text):
        return VaultLib([("default", VaultSecret(b"for this test"))]).encrypt(text).decode()

    (tmp_path / "password").write_text("for this test")
    monkeypatch.setenv("ANSIBLE_VAULT_PASSWORD_FILE", str(tmp_path / "password"))
    variables = {
        "muster_root": "hosts/{{ inventory_hostname }}",
        "rack": "r{{ inventory_hostname[1:] }}",
        "flag": False,
        "size": "{{ hostvars.n3.rack | length * 2 }}",
        "site": {"name": "hpc", "motto": "{{ inline }}"},
        "disguised": "{{ in_file | default('') | b64encode }}",
        "borrowed": "x{{ hostvars.n3.inline }}",
        "fetched": "{{ lookup('vars', 'word') }}",
        "word": "plain",
    }
    inventory = {"compute": {"hosts": {"n[1:5]": None}}, "all": {"hosts": {"head": None}, "vars": variables}}
    (site.top / "site.yml").write_text(yaml.safe_dump(inventory))
    (site.top / "group_vars/all").mkdir(parents=True)
    (site.top / "group_vars/all/vault.yml").write_text(sealed(f"in_file: {SECRET}"))
    (site.top / "group_vars/all/vars.yml").write_text(f"inline: !vault {json.dumps(sealed(SECRET))}")
    withheld = ["inline", "in_file", "site.motto", "disguised", "borrowed", "fetched", "hostvars.n4.in_file"]
    options = template(FULL + "".join(f"# {each}: {{{{ {each}.reason }}}}\n" for each in withheld))
    saved = ("-e", f"muster_snapshot_file={tmp_path}/snapshot", "-o", tmp_path / "plan")
    status, output, error = muster("plan", "-i", site.top / "site.yml", "--limit", "head,n2", *options, *saved)
    assert (status != 2, error) == (True, "")
    assert muster("apply", tmp_path / "plan", site.top)[::2] == (0, "")
    written = site.read("n2", CONFIG).splitlines()
    assert [line for line in written[2:] if "plans hold" not in line] == RENDERED.splitlines()
    assert len([line for line in written if "plans hold" in line]) == len(withheld)
    stored = gzip.decompress((tmp_path / "snapshot").read_bytes()).decode()
    assert SECRET not in output + stored + (tmp_path / "plan").read_text()
    assert "motto" not in stored
