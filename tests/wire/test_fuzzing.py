import json
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_mutated_messages_neither_crash_nor_hang():
    command = [sys.executable, "-m", "tests.wire.fuzzing", "10000", "0"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr[-3000:]
    outcomes = json.loads(run.stdout.splitlines()[-1])["outcomes"]
    assert sum(outcomes.values()) == 10_000
    # The mutants get past the first checks.
    assert min(outcomes[name] for name in ("frames", "response", "corrupt", "unsupported")) > 100
