import pytest
from systems.torque.sites import ALL, CONFIG, HOSTS, NODES


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("n2 np=16 # new disk", "safe"),
        ("n2 np=16#x", "review"),
        ("n2 np=16 note=see#4711 gpus=2 bigmem", "review"),
        ("n2 np=16 note=see #4711 bigmem", "review"),
        ("n2 np=16 #4711 gpus=2", "review"),
        ("n2 np=16 a,b", "manual"),
        ("n2 np=", "manual"),
        ("n2 np=16 \\", "manual"),
    ],
)
def test_a_line_that_stops_the_load(site, line, kind):
    site.swap("head", NODES, "n2 np=16", line)
    site.fires("nodes-file-fatal", "head", NODES, 2, fix=kind)


@pytest.mark.parametrize("start", ["\ufeff", "\ufeff# rack\n", "  # rack\n", "n5 np=16\n"])
def test_fatal_lines_are_mended(site, start):
    site.write("head", NODES, start + site.read("head", NODES))
    assert [each["rule"] for each in site.alarms()] == ["nodes-file-fatal"]
    site.heals()


def test_a_comment_moves_above_its_node_and_keeps_the_line_ends(site):
    site.write("head", NODES, "n[1-4] np=16 big # rack A\r\nn5 np=16")
    site.heals()
    assert site.read("head", NODES) == "# rack A\r\nn[1-4] np=16 big\r\nn5 np=16"


def test_a_nodes_file_as_people_write_it(site):
    site.write("head", NODES, "# rack\r\n \t\r\nn[1-3]\tnp= 16 gpus=2 4gb\r\n n4 NP=16\r\nn5.site.test np=16")
    site.silent("nodes-file-fatal")
    site.silent("node-dropped")
    site.silent("node-unresolved")
    site.silent("mom-not-listed")


def test_ranges_came_in_2_5_2(site):
    site.write("head", NODES, "n[1-5] np=16\n")
    site.version("2.3.6")
    site.fires("nodes-file-fatal", "head", NODES, 1)


@pytest.mark.parametrize(
    "line", ["n2 np=0", "n2 np = 16", "n2 np=16 ppn=16", "n2:ts np=16", "n[2 np=16", "n[2-999999999]"]
)
def test_a_line_whose_node_is_left_out(site, line):
    site.swap("head", NODES, "n2 np=16", line)
    site.fires("node-dropped", "head", NODES, 2)


def test_a_running_server_gets_qmgr_commands_and_no_edit(site):
    site.swap("head", NODES, "n5 np=16\n", "")
    site.pretend_live("head", {"pbs_server": {"started": 1}})
    finding = site.fires("mom-not-listed", "head", NODES, fix="review")
    (part,) = site.plan(finding["id"]).hosts.values()
    assert (part.files, [dict(each.options) for each in part.services]) == ([], [{"name": "n5", "attributes": "np=16"}])


def test_a_name_that_no_host_has(site):
    site.append("head", NODES, "gone np=16\n")
    site.fires("node-unresolved", "head", NODES, 6, fix="manual")
    site.append("head", HOSTS, "192.0.2.77 gone\n")
    site.silent("node-unresolved")


def test_a_misspelt_node_is_one_finding(site):
    site.swap("head", NODES, "n2 ", "n02 ")
    site.fires("node-unresolved", "head", NODES, 2)
    site.heals()


@pytest.mark.parametrize("text", ["n1 np=16\nn2 np=16\nn3 np=16", None])
def test_unlisted_moms_are_added(site, text):
    if text:
        site.write("head", NODES, text)
    else:
        site.delete("head", NODES)
    site.fires("mom-not-listed", "head", NODES, fix="review")
    site.heals()
    assert site.read("head", NODES) == "".join(f"n{number} np=16\n" for number in range(1, 6))


def test_a_node_may_be_listed_by_another_of_its_addresses(site):
    site.facts("n2", addresses=["192.0.2.12", "198.51.100.12"])
    site.append(ALL, HOSTS, "198.51.100.12 n2-ib\n")
    site.swap("head", NODES, "n2 ", "n2-ib ")
    site.silent("mom-not-listed")


def test_the_packages_config_on_a_head_or_login_makes_no_node(site):
    site.write("head login", CONFIG, "$pbsserver localhost\n")
    site.silent("mom-not-listed")


def test_more_slots_than_cpus(site):
    site.facts("n2", cpus=8)
    site.fires("node-np-mismatch", "head", NODES, 2)
    site.heals()


def test_fewer_slots_than_cpus_is_advice(site):
    site.facts("n2", cpus=24)
    site.fires("node-np-mismatch", "head", NODES, 2, "info")


@pytest.mark.parametrize(("cpus", "qmgr"), [(32, ""), (None, ""), (8, "set server auto_node_np = True")])
def test_slots_that_fit(site, cpus, qmgr):
    site.facts("n2", cpus=cpus)
    site.facts("head", qmgr=qmgr)
    site.silent("node-np-mismatch")
