from hypothesis import given, settings
from hypothesis import strategies as st

from muster.formats import etc_hosts, lines
from muster.model.parses import Parses
from muster.snapshot.contents import Contents

TABLE = [b"198.18.%d.%d n%d\n" % (number // 250, number % 250, number) for number in range(400)]
NEW_LINES = st.sampled_from([b"", b"127.0.1.1 N7 n300\r\n", b"# note\n", b"198.18.0.7 x", b"\n", b"::1 n7\n", TABLE[0]])
EDITS = st.lists(st.tuples(st.integers(0, 400), st.sampled_from([0, 1, 2, 250]), NEW_LINES), max_size=4)


def edit(rows, edits):
    rows = list(rows)
    for position, removed, added in edits:
        rows[position : position + removed] = [added]
    return b"".join(rows)


@settings(max_examples=30)
@given(size=st.sampled_from([0, 9, 400]), files=st.lists(EDITS, min_size=2, max_size=4))
def test_a_file_kept_as_a_difference_answers_as_if_it_were_parsed_whole(size, files):
    contents = Contents()
    parses = Parses(contents)
    for number, edits in enumerate(files):
        contents[str(number)] = data = edit(TABLE[:size], edits)
        whole, table = etc_hosts.parse(data), parses.hosts_table(str(number))
        assert contents[str(number)] == data
        for name in {*whole.by_name, *table.base.by_name}:
            assert table.named(name) == whole.by_name.get(name, [])
            if name not in table.own_names:
                assert [e[1:] for e in table.named(name)] == [e[1:] for e in table.base.by_name.get(name, [])]
        assert table.at("198.18.0.7") == [entry for entry in whole.entries if entry.ipv4 == "198.18.0.7"]
        texts = [line.text for line in lines.split(data)]
        assert [parses.line(str(number), each) for each in range(len(texts) + 2)] == [None, *texts, None]


def test_files_that_differ_in_a_line_are_parsed_once():
    contents = Contents()
    for number in range(20):
        contents[str(number)] = edit(TABLE, [(number * 20, 0, b"127.0.1.1 n%d\n" % number)])
    parses = Parses(contents)
    assert len({parses.hosts_table(key).base for key in contents}) == 1
