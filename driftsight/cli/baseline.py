import json
import urllib.error
import urllib.parse
import urllib.request
from typing import Annotated, Any

import typer

from driftsight.cli.options import JsonFlag
from driftsight.cli.terminal import facts_table, plain, results, table
from driftsight.errors import DriftsightError, first_line

# A change is answered at the service's next checkpoint, which can be two minutes away.
TIMEOUT_SECONDS = 150
LOCAL_SERVICE = "http://127.0.0.1:8000"

Report = dict[str, Any]
Stream = Annotated[str, typer.Argument(metavar="STREAM")]
Url = Annotated[str, typer.Option(metavar="URL", help="The replica that has the stream.")]

baseline = typer.Typer(
    no_args_is_help=True, help="Inspect, replace and roll back a running service's baselines."
)


@baseline.command()
def show(
    stream: Annotated[str | None, typer.Argument(metavar="[STREAM]")] = None,
    url: Url = LOCAL_SERVICE,
    as_json: JsonFlag = False,
) -> None:
    """List each stream's baseline, or describe one."""
    reports = _ask(url, "" if stream is None else "?" + urllib.parse.urlencode({"stream": stream}))
    if as_json:
        for report in reports:
            print(json.dumps(report))
    elif stream is None:
        _list(reports)
    else:
        _describe(reports[0])


@baseline.command()
def relearn(stream: Stream, url: Url = LOCAL_SERVICE) -> None:
    """Accept the stream as it is now: clear its alarm, and learn a new baseline from its next frames."""
    _describe(_ask(url, body={"stream": stream, "action": "relearn"}))


@baseline.command()
def rollback(stream: Stream, url: Url = LOCAL_SERVICE) -> None:
    """Stop learning, or else return to the baseline before."""
    _describe(_ask(url, body={"stream": stream, "action": "rollback"}))


def _ask(url: str, query: str = "", body: dict[str, str] | None = None) -> Any:
    address = (url if url.startswith(("http://", "https://")) else f"http://{url}").rstrip("/")
    data, headers = json.dumps(body).encode() if body else None, {"Content-Type": "application/json"}
    try:
        request = urllib.request.Request(f"{address}/v1/baselines{query}", data, headers)
        try:
            with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            raise DriftsightError(json.load(error)["detail"]) from None
    except DriftsightError:
        raise
    except Exception as error:  # Errors of the address, the network, HTTP and JSON share no base class.
        raise DriftsightError(f"No driftsight service answers at {url}: {first_line(error)}.") from None


def _list(reports: list[Report]) -> None:
    numbers = ("Frames", "Windows' worth", "Threshold")
    rows = table("Stream", "Baseline", *numbers, "By time of day", right=numbers)
    for report in reports:
        figures = f"{report['frames']:,}", str(report["windows_worth"]), f"{report['threshold']:.4f}"
        rows.add_row(plain(report["stream"]), _name(report), *figures, "yes" * report["time_of_day"])
    results.print(rows)


def _describe(report: Report) -> None:
    in_use = f"{report['frames']:,} frames, worth {report['windows_worth']} independent windows"
    facts = [
        ("Stream", report["stream"]),
        ("Baseline", _name(report)),
        ("In use", in_use + ", by time of day" * report["time_of_day"]),
        ("Thresholds", f"drift {report['threshold']:.4f}, OOD {report['ood_threshold']:.2f}"),
    ]
    if properties := report["properties"]:
        facts.append(("Pictures", ", ".join(f"{name} {value:g}" for name, value in properties.items())))
    for suspect in report["suspects"]:
        found = f"{suspect['fault']}, left out" if suspect["fault"] else "unlike the rest"
        facts.append(("Suspect", f"frames {suspect['first']} to {suspect['last']}: {found}"))
    for version in report["learned"]:
        distance = f"at a distance of {version['replaced_distance']:.3f} from the one before"
        facts.append((f"Learned {version['number']}", f"since {version['since']}, {distance}"))
    results.print(facts_table(facts))


def _name(report: Report) -> str:
    return plain(report["baseline"]) + (
        "" if report["learning"] is None else f", {report['learning']:.0%} done"
    )
