import json
import os
import pty
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from functools import partial

import pytest

from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import to_jpeg
from tests.support import run, write_pictures

pytestmark = pytest.mark.usefixtures("_stock_encoder")


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """The file in which a stand-in for the user's browser notes its address."""
    (tmp_path / "browser").write_text(f'#!/bin/sh\nprintf %s "$1" > {tmp_path}/opened\n')
    (tmp_path / "browser").chmod(0o755)
    monkeypatch.setenv("BROWSER", str(tmp_path / "browser"))
    return tmp_path / "opened"


def test_without_a_terminal_it_fires_its_alarms_and_ends(opened):
    result = run("demo", DRIFTSIGHT_RESULTS_TOPIC="frames")
    assert (result.returncode, result.stderr) == (0, "")
    rows = [line for line in result.stdout.splitlines() if "█" in line]
    assert "ALARM" not in "".join(row[:38] for row in rows) + "".join(rows[:3])
    assert "The alarm on scanner-b fired" in result.stdout
    assert "scanner-c  The picture is black." in result.stdout
    assert not opened.exists()


def test_in_a_terminal_it_opens_the_console_on_the_users_photos_and_stays(opened, tmp_path):
    photos = write_pictures(tmp_path / "photos", [to_jpeg(pattern(seed, (224, 224))) for seed in range(120)])
    command, (screen, terminal) = (
        [sys.executable, "-m", "driftsight", "demo", "--images", photos],
        pty.openpty(),
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    heed_hangup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    demo = subprocess.Popen(command, stdout=terminal, env=environment, preexec_fn=heed_hangup)
    with demo, os.fdopen(screen) as lines:
        os.close(terminal)
        try:
            shown = ""
            while "until Ctrl-C" not in shown:
                shown += next(lines)
            assert "The alarm on camera-b fired" in shown
            assert list(tmp_path.glob("driftsight-demo-*"))
            address = opened.read_text()
            assert address in shown
            with urllib.request.urlopen(f"{address}v1/console/stream?name=camera-b") as reply:
                assert json.load(reply)["unusual"][0]["thumbnail"]
        finally:
            demo.send_signal(signal.SIGHUP)
        assert demo.wait(60) == 0
    assert not list(tmp_path.glob("driftsight-demo-*"))
    with pytest.raises(urllib.error.URLError):
        urllib.request.urlopen(address)
