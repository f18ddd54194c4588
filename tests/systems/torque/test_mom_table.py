import json

import pytest
from systems.torque.sites import CONFIG

from muster.formats.torque.openpbs_mom import OPENPBS_MOM
from muster.formats.torque.releases import parse_release, spell_release
from muster.formats.torque.settings import SERVERS, TORQUE_MOM


@pytest.mark.parametrize(
    ("name", "version", "is_known"),
    [
        ("$pbsserver", "1.2.0", True),
        ("$pbsserver", "1.1.0p6", False),
        ("$ClientHost", "1.1.0p6", True),
        ("$headnode", "2.0.0p1", True),
        ("$headnode", "2.0.0p2", False),
        ("$exec_with_exec", "2.5", True),
        ("$exec_with_exec", "2.5.11", False),
        ("$rcp_cmd", None, True),
        ("$arch", None, False),
        ("arch", "1.0.0", True),
    ],
)
def test_which_release_knows_a_name(name, version, is_known):
    assert TORQUE_MOM.knows(name, parse_release(version)) is is_known


def test_releases_are_spelt_as_torque_spells_them():
    assert [spell_release(TORQUE_MOM.row(name).since) for name in (SERVERS, "$ignmem")] == ["1.2.0p0", "2.3.8"]


def test_clienthost_names_the_server_in_torque_alone():
    assert (TORQUE_MOM.key("$clienthost"), OPENPBS_MOM.key("$clienthost")) == (SERVERS, "$clienthost")


def test_show_gives_each_name_as_written_and_drops_what_is_overridden(site, muster):
    site.write("n2", CONFIG, "$clienthost a\n$pbsserver b\n$rcp_cmd /old\n$rcpcmd /new\narch x\narch y\n$nothing 1\n")
    settings = json.loads(muster("show", site.top, "--host", "n2", "torque", "--format", "json")[1])["settings"]
    assert {name: each["value"] for name, each in settings.items()} == {
        "server_name": ["head.site.test"],
        "$clienthost": ["a"],
        "$pbsserver": ["b"],
        "$rcpcmd": "/new",
        "arch": "y",
    }
