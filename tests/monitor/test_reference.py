import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

import driftsight
from driftsight import DriftsightError, Frame, Monitor, Reference
from driftsight.files import atomic_write

ROWS = np.random.default_rng(0).normal(size=(200, 6))


@pytest.mark.parametrize("detector", ["shift", "thesis"])
def test_a_saved_reference_gives_the_same_results(tmp_path, detector):
    fitted = driftsight.fit(ROWS, window=50, detector=detector)
    fitted.save(tmp_path / "new" / "a.ref")
    loaded = Reference.load(tmp_path / "new" / "a.ref")
    assert loaded.id == fitted.id == driftsight.fit(ROWS, window=50, detector=detector).id
    assert loaded.id != driftsight.fit(ROWS, window=51, detector=detector).id
    assert list(Monitor(loaded).scan(ROWS + 0.2)) == list(Monitor(fitted).scan(ROWS + 0.2))
    assert list(Monitor(loaded).score(ROWS)) == list(Monitor(fitted).score(ROWS))


def test_the_file_is_json_and_onnx(reference):
    with zipfile.ZipFile(reference) as archive:
        assert archive.namelist() == ["format-version", "reference.json", "encoder.onnx"]
        assert json.loads(archive.read("reference.json"))["encoder"]["size"] == [64, 48]
        onnx.checker.check_model(archive.read("encoder.onnx"))


def test_damaged_foreign_and_newer_files_are_told_apart(tmp_path, reference):
    whole, path = reference.read_bytes(), tmp_path / "x.ref"
    for content in (b"", b"text", whole[:-100], whole[:5000] + b"!" + whole[5001:]):
        path.write_bytes(content)
        with pytest.raises(DriftsightError, match="not a reference"):
            Reference.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("format-version", "99")
    with pytest.raises(DriftsightError, match="newer driftsight"):
        Reference.load(path)


def test_a_machine_that_computes_other_features_says_so(reference):
    loaded = Reference.load(reference)
    model = onnx.load_from_string(loaded.graph)
    kernel = model.graph.initializer[2]
    kernel.CopyFrom(
        onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(kernel).clip(max=0.2), kernel.name)
    )
    with pytest.raises(DriftsightError, match="does not reproduce the reference's features"):
        Monitor(Reference.create(loaded.contents, model.SerializeToString()))


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def interrupted():
        with atomic_write(tmp_path / "a.ref") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    (tmp_path / "a.ref").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_stored_reference_of_format_1_gives_the_numbers_that_it_gave():
    monitor = Monitor(Path(__file__).with_name("format-1.ref"))
    frames = [Frame(n, np.sin(np.arange(4.0) + n), f"camera-{1 + n % 3}", 3600.0 * n) for n in range(30)]
    assert monitor.reference.id == "c78edae193cb740c"
    assert [frame.score for frame in monitor.score(frames[:3])] == pytest.approx(
        [9.754751, 4.879834, 2.579857], abs=1e-5
    )
    assert [window.hellinger for window in monitor.scan(frames)] == pytest.approx(
        [0.994984, 0.860734, 0.728705], abs=1e-5
    )


def test_a_large_reference_stays_in_its_file_and_costs_a_window_no_more(tmp_path):
    rows = np.random.default_rng(0).standard_normal((200_000, 256), np.float32)
    np.save(tmp_path / "large.npy", rows)
    driftsight.fit(rows[:20_000]).save(tmp_path / "small.ref")
    tracemalloc.start()
    driftsight.fit(tmp_path / "large.npy").save(tmp_path / "large.ref")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < rows.nbytes
    assert (tmp_path / "large.ref").stat().st_size < 1.01 * (tmp_path / "small.ref").stat().st_size
