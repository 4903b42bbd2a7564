import warnings
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

from driftsight import cli
from driftsight.demo.process import ServiceProcess
from tests.access.support import TOKEN
from tests.support import npy_bytes


@pytest.fixture(scope="session")
def frame():
    return npy_bytes(np.random.default_rng(1).normal(size=(1, 16)))


@pytest.fixture(scope="package")
def guarded(tmp_path_factory, embedding_reference):
    """A service with a token, whose ingest is open to 127.0.0.2 and 127.0.0.3."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "token").write_text(TOKEN + "\n")
    flags = ["--reference", embedding_reference, "--state", folder / "state", "--checkpoint-seconds", 0.1]
    flags += ["--token-file", folder / "token", "--open-ingest", "127.0.0.2/31,fd00::/8"]
    with ServiceProcess(folder / "log", *flags) as service:
        service.folder = folder
        yield service


@pytest.fixture
def command(capfd):
    """Runs `driftsight` in this process, which is quicker than a new one."""

    def run(*arguments, **variables):
        status = 0
        argv = ["driftsight", *map(str, arguments)]
        with patch("sys.argv", argv), patch.dict("os.environ", variables), warnings.catch_warnings():
            try:
                cli.main()
            except SystemExit as end:
                status = end.code
        return SimpleNamespace(status=status, shown="".join(capfd.readouterr()))

    return run
