import os
import socket
import subprocess
import sys

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import save_file

from driftsight.errors import DriftsightError
from driftsight.models.training.checkpoint import checkpoint_path
from driftsight.models.training.loop import rate_factor, train
from driftsight.models.training.storage import load_model, write_tensors
from driftsight.monitor.results import Progress
from tests.support import ROOT
from tests.training.toy import SLOPES, ExactLineFit, Interrupting, Line, LineFit, job


@pytest.fixture
def out(tmp_path):
    return tmp_path / "line.safetensors"


def slopes(path):
    return load_model(path, Line).layer.weight[0].detach()


def test_it_learns_and_leaves_only_the_model(out):
    train(job(epochs=20), out, Progress())
    assert slopes(out).tolist() == pytest.approx(SLOPES.tolist(), abs=0.03)
    assert list(out.parent.iterdir()) == [out]


def test_the_seed_alone_decides(out):
    results = []
    for seed in (0, 0, 1):
        torch.rand(1)
        train(job(seed=seed), out, Progress())
        results.append(slopes(out).tolist())
    assert results[0] == results[1] != results[2]


@pytest.mark.parametrize("epochs", [1, 5, 8])
def test_a_resumed_run_equals_an_unbroken_one(out, epochs):
    unbroken = train(job(), out, Progress())
    out.unlink()
    with pytest.raises(KeyboardInterrupt):
        train(job(), out, Interrupting(epochs))
    assert not out.exists()
    assert train(job(), out, counter := Interrupting(100)).history == unbroken.history
    assert 100 - counter.left == 8 - epochs
    assert torch.equal(slopes(out), unbroken.task.model.layer.weight[0])


def test_the_checkpoint_of_another_run_is_kept_and_refused(out):
    with pytest.raises(KeyboardInterrupt):
        train(job(), out, Interrupting(1))
    saved = checkpoint_path(out).read_bytes()
    with pytest.raises(DriftsightError, match="other data or settings"):
        train(job(rate=0.1), out, Progress())
    assert checkpoint_path(out).read_bytes() == saved


def test_it_stops_early_and_keeps_the_best_epoch(out):
    seen = []

    class Peaking(LineFit):
        def score(self, outcomes):
            seen.append(self.model.layer.weight[0].clone())
            return [0.1, 0.5, 0.5, 0.2, 0.9][len(seen) - 1]

    history = train(job(Peaking, patience=2), out, Progress()).history
    assert (len(history.epochs), history.best) == (4, 1)
    assert torch.equal(slopes(out), seen[1])


def test_a_diverged_run_writes_no_model(out):
    class Diverging(LineFit):
        noise = float("nan")

    with pytest.raises(DriftsightError, match="diverged in epoch 1"):
        train(job(Diverging), out, Progress())
    assert not out.exists()


def test_the_rate_rises_and_then_falls_to_nothing():
    assert [rate_factor(share) for share in (0.025, 0.05, 0.525, 1)] == pytest.approx([0.5, 1, 0.5, 0])


def test_two_processes_resume_and_equal_one_with_twice_the_batch(tmp_path, out, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    command = [sys.executable, *torchrun.split(), "-m", "tests.training.toy", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, timeout=240, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/*")] == ["0/line.safetensors"]

    AcceleratorState._reset_state()  # It holds one precision for each process.
    try:
        train(job(ExactLineFit, batch=8), out, Progress())
    finally:
        AcceleratorState._reset_state()
    assert slopes(tmp_path / "0" / out.name).tolist() == pytest.approx(slopes(out).tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.write_bytes(b"no tensors"), "not a whole .safetensors file"),
        (lambda path: save_file({"a": torch.ones(1)}, path), "not a line that driftsight wrote"),
        (lambda path: write_tensors(path, "checkpoint", "", {}), "a checkpoint, not a line"),
        (lambda path: write_tensors(path, "line", '{"inputs": 1000000000000}', {}), "damaged line"),
        (lambda path: save_file({}, path, {"driftsight": "line", "version": "2"}), "later driftsight"),
    ],
)
def test_a_wrong_model_file_is_named(out, write, message):
    write(out)
    with pytest.raises(DriftsightError, match=message):
        load_model(out, Line)
