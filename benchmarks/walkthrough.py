"""Runs the commands of docs/walkthrough.md as they stand there, and checks that its story comes true."""

import os
import re
import resource
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import ROOT, hardware, print_table

MARK = "=== "
TRAFFIC = ("Healthy pages", "A harmless change", "A harmful change", "A new reference")
GAUGES = ("drift_alarm", "drift_harmless", "drift_harmful", "quality_estimate", "retraining_advised")
# Of IoU: a smaller loss counts as none.
SLIGHT = 0.02
LONGEST_SECONDS = 3 * 3600


class Step(NamedTuple):
    """What a section's commands printed."""

    gauges: dict[str, float]
    outcomes: list[str]
    ious: list[float]

    @classmethod
    def of(cls, printed):
        gauges = re.findall(r"^driftsight_(\w+){.*} (.+)", printed, re.MULTILINE)
        return cls(
            {name: float(value) for name, value in gauges},
            re.findall(r'"outcome":"(\w+)"', printed),
            list(map(float, re.findall(r'"mean_iou": ([\d.]+)', printed))),
        )


def script(sizes):
    """`sizes` replace those of the page's first section."""
    lines = ["set -eu"]
    for section in (ROOT / "docs/walkthrough.md").read_text().split("\n## ")[1:]:
        title = section.partition("\n")[0]
        lines += [f"echo {shlex.quote(MARK + title)}", *re.findall(r"```sh\n(.*?)```", section, re.DOTALL)]
        lines += [f"{name}={value}" for name, value in sizes.items() if title == "Sizes"]
    return "\n".join(lines)


def walk(folder, seconds=LONGEST_SECONDS, **sizes):
    """Each section's step, by its title."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        sizes["port"] = free.getsockname()[1]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("DRIFTSIGHT_")}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    # A file, since the service would hold a pipe open after a failure.
    with (folder / "printed.txt").open("w") as printed:
        command = ["bash", "-c", script(sizes)]
        shell = subprocess.Popen(command, cwd=folder, env=variables, stdout=printed, process_group=0)
        try:
            status = shell.wait(seconds)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    sections = re.split(f"(?m)^{MARK}", (folder / "printed.txt").read_text())[1:]
    if status:
        raise RuntimeError(f"A command ended with status {status}, in: {sections[-1]}")
    return {section.partition("\n")[0]: Step.of(section) for section in sections}


def untrue_claims(steps, requests):
    healthy, harmless, harmful, renewed = (steps[title] for title in TRAFFIC)
    [usual], [drifted] = healthy.ious, harmful.ious
    claims = {
        "healthy pages are quiet": not healthy.gauges["drift_alarm"],
        "the harmless change is seen, and known for that": harmless.gauges["drift_harmless"],
        "it does no harm": harmless.ious[0] > usual - SLIGHT,
        "the harmful change is known for that": harmful.gauges["drift_harmful"],
        "it does harm": drifted < usual - 5 * SLIGHT,
        "it alone gets a request": harmful.outcomes[0] == "requested" and requests == 1,
        "the IoU is back": min(steps["Retrain"].ious) > usual - SLIGHT,
        "the alarm is gone": not renewed.gauges["drift_alarm"],
    }
    return [claim for claim, holds in claims.items() if not holds]


def main(folder):
    steps = walk(folder)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{hardware()}; {(used.ru_utime + used.ru_stime) / 60:.0f} minutes of CPU\n")
    print_table(
        ["Step", *GAUGES, "Outcomes", "Mean IoU"],
        [
            [title, *(step.gauges.get(name, "") for name in GAUGES), step.outcomes, step.ious]
            for title, step in steps.items()
            if any(step)
        ],
    )
    if untrue := untrue_claims(steps, len((folder / "requests.jsonl").read_text().splitlines())):
        sys.exit(f"It is not true that {'; '.join(untrue)}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
