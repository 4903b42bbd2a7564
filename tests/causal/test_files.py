import re

import pytest

from driftsight.audits.causal.graph_file import EXAMPLES, read_graph
from driftsight.audits.causal.metadata import read_metadata
from driftsight.errors import DriftsightError
from tests.causal.graphs import graph

START = "input: x\ntarget: y\n"
VALID = START + "variables:\n  x:\n  y:\n  weather: hidden\narrows:\n  - weather -> x -> y\n"
MANY = START + "variables: {{x: , y: , {}}}\narrows: ['{} -> {}']"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        return tmp_path / "file"

    return save


def many(count):
    names = [f"v{index}" for index in range(count)]
    return MANY.format(", ".join(names), ", ".join(names[::2]), ", ".join(names[1::2]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID + "  - y -> weather", "cycle: x -> y -> weather -> x"),
        (VALID + "  - y -> y", "cycle: y -> y"),
        (VALID + "  - wether -> y", "no variable 'wether'. Did you mean 'weather'?"),
        (VALID + "  - x y", "has no arrow"),
        (VALID + "  - x <-> y", "hidden variable"),
        (VALID + "  - x: y", "one per line"),
        (VALID.replace("hidden", "hiden"), "Did you mean 'hidden'?"),
        (VALID.replace("hidden", "{colum: w}"), "Did you mean 'column'?"),
        (VALID.replace("hidden", "{kind: hidden, column: w}"), "cannot have a column"),
        (VALID.replace("hidden", "{type: text}"), "'category' or 'number'"),
        (VALID.replace("arrows", "arows"), "Did you mean 'arrows'?"),
        (VALID.replace("target: y", "target: x"), "must differ"),
        (VALID.replace("target: y", "target: [y]"), "plain text"),
        (VALID.replace("  y:", "  y:\n  Y:"), "letter case"),
        ("", "`variables` is missing"),
        (many(39), "at most 40"),
        (many(26), "at most 150"),
        ("#" * 40_000, "too large"),
    ],
    ids=lambda value: value[-25:],
)
def test_mistakes_in_a_graph(saved, text, message):
    with pytest.raises(DriftsightError, match=re.escape(message)):
        read_graph(saved(text))


def test_names_and_values_that_yaml_would_make_booleans(saved):
    text = "Input: on\ntarget: NO\nvariables:\n  on:\n  no: {values: [yes, no]}\narrows:\n  - no ← On"
    stated = read_graph(saved(text))
    assert (list(stated.arrows.edges), stated.variables["no"].values) == ([("on", "no")], ("yes", "no"))


def test_a_road_manifest_is_read_in_local_time(saved):
    rows = [
        "path,site,time,label,split",
        "a.jpg,A,2026-02-28T23:30:00-08:00,Wet,train",
        "b.jpg,A,2026-02-28T09:00:00-08:00,dark,Training",
        "c.jpg,A,2026-03-01T07:00:00+11:00,,test",
    ]
    metadata = read_metadata(saved("\n".join(rows)), read_graph(EXAMPLES["road"]))
    read = {
        name: [column.levels[code] for code in column.codes[column.known]]
        for name, column in metadata.factors.items()
    }
    assert read["season"] == ["dec-feb", "dec-feb", "mar-may"]
    assert (read["hour"], read["label"]) == (["23", "9", "7"], ["wet"])
    assert (metadata.groups.tolist(), metadata.split.codes.tolist()) == ([0, 0, 1], [1, 1, 0])


def test_a_spreadsheets_table(saved):
    rows = [f"{index},5;{index % 2}" for index in range(8)]
    metadata = read_metadata(saved("\n".join(["Export", "Z;Y", *rows, "N/A;1"])), graph("z, w -> x -> y"))
    assert metadata.columns["z"].numbers[metadata.columns["z"].known].tolist() == [
        each + 0.5 for each in range(8)
    ]
    assert metadata.columns["y"].levels == ["0", "1"]
    assert "No column is named 'w'" in metadata.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z\n1\n2\n3\n4\n5\n6\n7o", "line 8: '7o' is not a plain number"),
        ('z\n1\n2\n3\n4\n5\n6\n"1,200"', "line 8: '1,200' is not a plain number"),
        ("z,split\na,1\nb,2", "one of them 'train'"),
        ("z,y\na,1\na,0\nGrand Total,1", "line 4 .* totals"),
        ("path,z,y\na.jpg,a,1\nTotal,,1\nMean,,1", "line 3 .* totals"),
        ("z,y\ntext,mm\na,1\na,0", "line 2 .* units"),
        ("z,y\n-,(class)\na,b\na,c", "line 2 .* units"),
        ("z,y\na,1\na,0\nSource: the depot", "line 4 .* a note"),
        (
            "z,split\n" + "a,train\n" * 4 + "a,test\na,trian",
            "line 7: is the side 'trian' meant to be 'train'",
        ),
        ("q\n1", "no column holds any"),
        ("z\n", "0 rows"),
        ("z\n" + "\n".join(f"id{index}" for index in range(2001)), "at most 2000"),
    ],
    ids=lambda value: value[-20:],
)
def test_mistakes_in_a_table(saved, text, message):
    with pytest.raises(DriftsightError, match=message):
        read_metadata(saved(text), graph("z -> x -> y"))


@pytest.mark.parametrize(
    "rows", ["total,1\npartial,0\ntotal,1", "a,-\nb,1\nc,2", "a,none\na,1\nb,2", "a,1\nb,"]
)
def test_rows_that_only_resemble_strays(saved, rows):
    metadata = read_metadata(saved(f"z,y\n{rows}"), graph("z -> x -> y"))
    assert len(metadata.groups) == len(rows.splitlines())


def test_spellings_of_one_value(saved):
    rows = (
        "z,split\n"
        + "Caf\u00e9 A+,train\n" * 4
        + "cafe\u0301  a+.,train.\ncaf\u00e9 a-,val\n,Validation\n,train2"
    )
    metadata = read_metadata(saved(rows), graph("z -> x -> y"))
    assert metadata.columns["z"].levels == ["caf\u00e9 a+", "caf\u00e9 a-"]
    assert metadata.split.levels == ["train", "train2", "validation"]


def test_stray_values_and_rows_are_noted(saved):
    stated = graph("x -> y", variables={"x": "", "y": {"values": "dry, wet"}})
    notes = read_metadata(saved("y,split\nwet,train\nwte,test\nsnow,"), stated).notes
    assert notes == [
        "Other values of 'y' count as missing: 'wte' (1), 'snow' (1).",
        "Rows on no side of the split: 1, the first in line 4.",
    ]
