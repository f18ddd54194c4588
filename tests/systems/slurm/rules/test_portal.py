import pytest
from systems.slurm.sites import CLUSTER_FILE, PORTAL_FILE


def test_copy_environment_under_the_job_is_commented_out(site):
    site.append("portal", PORTAL_FILE, "    copy_environment: true # for held jobs\n")
    site.fires("portal-copy-environment", "portal", PORTAL_FILE, 8, fix="review")
    site.heals()
    assert site.read("portal", PORTAL_FILE) == CLUSTER_FILE + "#     copy_environment: true # for held jobs\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("v2:\r\n  job: {adapter: 'slurm',\r\n    copy_environment: yes}\r\n", 3),
        ("v2:\n  job:\n    <<: {copy_environment: true}\n    adapter: slurm\n", 3),
    ],
)
def test_other_forms_are_found_and_left_to_the_administrator(site, text, line):
    site.write("portal", PORTAL_FILE, text)
    site.fires("portal-copy-environment", "portal", PORTAL_FILE, line, fix="manual")


@pytest.mark.parametrize(
    "added",
    [
        "    copy_environment: false\n",
        "    # copy_environment: true\n",
        "  batch_connect:\n    basic:\n      script_wrapper: |\n        copy_environment: true\n",
    ],
)
def test_copy_environment_that_promises_nothing(site, added):
    site.append("portal", PORTAL_FILE, added)
    site.silent("portal-copy-environment")


@pytest.mark.parametrize(
    "added", [b"\tbin: /usr/bin\n", b'    bin: "/usr/bin\n    conf: x\n', b"   bin: /usr/bin\n", b"    # caf\xe9\n"]
)
def test_broken_yaml_is_named_at_its_line(site, added):
    site.write("portal", PORTAL_FILE, CLUSTER_FILE.encode() + added)
    site.fires("portal-file-invalid", "portal", PORTAL_FILE, 8)
    assert site.roles()["portal"] == "portal"


def test_erb_and_tags_are_never_evaluated(site):
    witness = site.top / "ran"
    site.append("portal", PORTAL_FILE, f"    bin: <%= `touch {witness}` %>\n")
    other = CLUSTER_FILE + f"x: !!python/object/apply:os.system ['touch {witness}']\n"
    site.write("portal", PORTAL_FILE.replace("hpc", "other"), other)
    assert "runs no ERB" in site.fires("portal-file-misread", "portal", PORTAL_FILE, 8)["message"]
    assert not witness.exists()


def test_a_file_that_hiding_a_secret_breaks_is_unknown(site):
    site.append("portal", PORTAL_FILE, '  notice: "Log in with your\n    password: the usual one"\n')
    site.silent("portal-file-invalid")
    assert f"{PORTAL_FILE}:8 is not YAML once its secrets are hidden" in site.unknown()[0]


def test_deep_nesting_is_unknown(site):
    site.append("portal", PORTAL_FILE, "    x: " + "[" * 200_000)
    site.silent("portal-file-invalid")
    assert "nests more than 100 deep" in site.unknown()[0]


def test_a_repair_keeps_the_secret_that_muster_never_saw(site):
    site.append("portal", PORTAL_FILE, "    password: hunter2\n    copy_environment: true\n")
    assert "hunter2" not in str(site.cluster().snapshot) + str(site.plan("all"))
    site.heals()
    assert "    password: hunter2\n#" in site.read("portal", PORTAL_FILE)


# The answers are those of ood_core 0.31.1's loader.
@pytest.mark.parametrize(
    ("added", "said"),
    [
        ("a: [&x 1, *x]", "alias"),
        ("a: *nowhere", "alias"),
        ("a: :word", "colon"),
        (":a: 1", "colon"),
        ("a: 2024-1-5", "date"),
        ("a: 2024-01-05T10:00:00Z", "date"),
        ("a: !ruby/regexp /a/", "Ruby object"),
        ("<% if x %>\n    bin: /x\n<% end %>", "ERB"),
    ],
)
def test_what_the_loader_refuses(site, added, said):
    site.append("portal", PORTAL_FILE, added + "\n")
    assert said in site.fires("portal-file-invalid", "portal", PORTAL_FILE, 8)["message"]


def test_what_only_looks_like_it(site):
    added = "a: &x 1\nb: ':word'\nc: 2024-13-01\nd: 10:00:00\ne: !!str 2024-01-05\n# <% x %>\n---\nf: *x\n"
    site.append("portal", PORTAL_FILE, added)
    site.silent("portal-file-invalid")
    assert site.unknown() == []


def test_a_byte_order_mark_indents_the_first_line(site):
    site.write("portal", PORTAL_FILE, "\ufeff" + CLUSTER_FILE)
    site.silent("portal-file-invalid")
    site.write("portal", PORTAL_FILE, "\ufeff---\n" + CLUSTER_FILE)
    site.fires("portal-file-invalid", "portal", PORTAL_FILE, 2)
