"""The size of a new environment with the base install. Usage: python -m benchmarks.install_size"""

import subprocess
import tempfile
import venv
from pathlib import Path

from benchmarks.common import ROOT

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True, symlinks=True)
        pip = Path(scratch, "bin/pip")
        subprocess.run(
            [pip, "install", "--quiet", "--constraint", ROOT / "constraints.txt", ROOT], check=True
        )
        on_disk = sum(path.lstat().st_blocks * 512 for path in Path(scratch).rglob("*"))
        print(f"Base install, with pip and compiled bytecode: {on_disk / 1e6:.0f} MB")
