"""A CSV manifest of frames, as people and spreadsheets save it."""

import csv
import io
import json
import re
from contextlib import suppress
from pathlib import Path

from driftsight.errors import DriftsightError
from driftsight.features.frames import DEFAULT_STREAM, Frame
from driftsight.features.outputs import parse_output
from driftsight.features.qualities import labelled_columns
from driftsight.features.times import parse_times
from driftsight.files import read_text

COLUMNS = ("path", "stream", "time", "label", "output")
MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
# Titles and notes may stand above the header.
LAST_HEADER_LINE = 50
# `record` writes it, and it stands for its folder.
RECORDED_MANIFEST = "driftsight.csv"


def read_manifest(path: Path, labelled: bool = False) -> list[Frame]:
    """A `labelled` one must have a column of qualities, which may go by other names."""
    text = read_text(path)
    try:
        header, rows = _read_rows(text)
        quality, condition = labelled_columns(header) if labelled else ("quality", "condition")
        times = parse_times({line: row["time"] for line, row in rows.items() if row.get("time")})
    except (DriftsightError, csv.Error) as error:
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


def _read_rows(text: str) -> tuple[list[str], dict[int, dict[str, str]]]:
    """The columns' names, and each line's cells by name."""
    lines = io.StringIO(text).readlines()
    start, separator, header = _find_header(lines)
    if repeated := [name for name in COLUMNS if header.count(name) > 1]:
        raise DriftsightError(f"there are two columns named {repeated[0]!r}.")
    reader = csv.reader([*lines[start:], "\n"], delimiter=separator, skipinitialspace=True)
    rows, line = {}, start
    for raw_cells in reader:
        first_line, line = line + 1, start + reader.line_num
        cells = [cell.strip() for cell in raw_cells]
        if not any(cells) or [cell.lower() for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise DriftsightError(
                f"line {line} has more cells than the header. Quote cells that hold {separator!r}."
            )
        rows[line] = {"path": "", **dict(zip(header, cells, strict=False))}
        # Only an open quote draws the blank line that we added into a row.
        if line > len(lines) or any("\n" in rows[line].get(name, "") for name in ("path", "stream", "time")):
            raise DriftsightError(f"a quote that opens in line {first_line} is not closed in that line.")
    return header, rows


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:LAST_HEADER_LINE], start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = [cell.strip().lower() for cell in cells]
            if "path" in header:
                return number, separator, header
    raise DriftsightError(
        "no column is named 'path'. A manifest needs one, and may have stream, time, label and output."
    )
