"""A CSV manifest of frames, as people and spreadsheets save it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from driftsight.errors import DriftsightError
from driftsight.features.frames import DEFAULT_STREAM, Frame
from driftsight.features.outputs import parse_output
from driftsight.features.qualities import labelled_columns
from driftsight.features.tables import read_table
from driftsight.features.times import parse_times

COLUMNS = ("path", "stream", "time", "label", "output")
MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt")
_ADVICE = "A manifest needs one, and may have stream, time, label and output."
# `record` writes it, and it stands for its folder.
RECORDED_MANIFEST = "driftsight.csv"


def read_manifest(path: Path, labelled: bool = False) -> list[Frame]:
    """A `labelled` one must have a column of qualities, which may go by other names."""
    header, rows, *_ = read_table(path, ("path",), COLUMNS, _ADVICE, {"stream": ("site",)})
    try:
        quality, condition = labelled_columns(header) if labelled else ("quality", "condition")
        times = parse_times({line: row["time"] for line, row in rows.items() if row.get("time")})
    except DriftsightError as error:
        raise DriftsightError(f"{path}: {error}") from None
    return [
        Frame(
            id=row["path"] or f"line {line}",
            content=path.parent / row["path"].replace("\\", "/") if row["path"] else b"",
            stream=_stream_in(row.get("stream", "")) or DEFAULT_STREAM,
            time=times.get(line),
            label=row.get("label", ""),
            output=parse_output(row.get("output", ""), path.parent),
            quality=row.get(quality),
            condition=_condition_in(row, condition),
        )
        for line, row in rows.items()
    ]


def stream_cell(name: str) -> str:
    r"""A name that a spreadsheet could run or alter, or that we would trim, is spelt as a JSON string.

    >>> print(*map(stream_cell, ["Tor Süd", "12", "007", "=1+1", "a;b\n"]))
    Tor Süd 12 "007" "=1+1" "a\u003bb\n"
    """
    if name.isprintable() and re.fullmatch(r"(?!0\d+$)\w[^;]*(?<! )", name):
        return name
    # Where semicolons separate cells, a formula could start after one.
    return json.dumps(name, ensure_ascii=not name.isprintable()).replace(";", r"\u003b")


def _stream_in(cell: str) -> str:
    if cell.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(cell))
    return cell


def _condition_in(row: dict[str, str], column: str) -> str:
    name, strength = row.get(column, ""), row.get("strength") or row.get("severity", "")
    return f"{name} {strength}" if name and re.fullmatch(r"[\d.,]+%?", strength) else name
