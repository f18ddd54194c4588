from datetime import datetime

import pytest

from muster.schedule.window import open_until, parse


def january(moment):
    """The 7th of January 2030 is a Monday."""
    return moment and datetime.fromisoformat(f"2030-01-{moment}")


@pytest.mark.parametrize(
    ("windows", "now", "closes"),
    [
        (["02:00-05:00"], "07T02:00", "07T05:00"),
        (["02:00-05:00"], "07T05:00", None),
        (["2:00 - 5:00"], "07T01:59", None),
        (["Mon-Fri 22:00-06:00"], "12T05:00", "12T06:00"),  # Friday's night ends on Saturday,
        (["Mon-Fri 22:00-06:00"], "07T05:00", None),  # and Sunday has none.
        (["fri..monday 01:00-02:00"], "06T01:30", "06T02:00"),
        (["Tue, Thu 01:00-02:00"], "09T01:30", None),
        (["Sat,Sun 00:00-24:00", "Mon 00:00-06:00"], "12T09:00", "14T06:00"),
    ],
)
def test_when_a_window_is_open(windows, now, closes):
    assert open_until([parse(each) for each in windows], january(now)) == january(closes)


@pytest.mark.parametrize("text", ["", "night", "02:00", "25:00-26:00", "02:00-02:00", "Mo 1:00-2:00", "1:60-2:00"])
def test_a_bad_window_is_refused(text):
    with pytest.raises(ValueError, match="a window such as"):
        parse(text)
