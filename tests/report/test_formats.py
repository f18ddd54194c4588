import json
import subprocess
import sys
from pathlib import Path

import pytest

from muster.failure import MusterError
from muster.report import formats


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("report.html", "html"),
        ("REPORT.HTM", "html"),
        (Path("out/muster.sarif"), "sarif"),
        ("muster.sarif.json", "sarif"),
        ("muster.json", "json"),
        ("junit.xml", "junit"),
        ("friday.txt", "text"),
        ("a.html/report", "json"),
    ],
)
def test_suffix_names_the_format(path, name):
    assert formats.name_for(path) == name


def test_unknown_suffix_gives_the_default():
    assert formats.name_for("/dev/stdout", "text") == "text"


def test_text_and_json_are_the_usual_reports(site):
    assert formats.render(site.verdict(), "text") == "7 hosts judged: 0 errors, 0 warnings."
    assert json.loads(formats.render(site.verdict(), "json")) == site.report()


def test_mistyped_format_gets_a_suggestion(site):
    with pytest.raises(MusterError, match="Did you mean sarif"):
        formats.render(site.verdict(), "serif")


def test_no_format_is_imported_until_it_is_asked_for():
    code = "import sys, muster.report.formats; print([name for name in sys.modules if name.endswith('_report')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
