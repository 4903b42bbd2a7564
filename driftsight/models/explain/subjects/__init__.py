"""Loads each kind of model as a `Subject`. No pickle is read, and no code from a hub is run."""

from pathlib import Path

from driftsight.errors import DriftsightError
from driftsight.models.explain.subject import Subject
from driftsight.settings import EncoderOptions

__all__ = ["Subject", "load_subject"]

_PICKLES = (".pt", ".pth", ".pt2", ".bin", ".ckpt", ".pkl")


def load_subject(name_or_path: str | Path, options: EncoderOptions | None = None) -> Subject:
    """`options` give the size and scaling of models that do not state them: ONNX and `file.py:factory`."""
    name, options = str(name_or_path), options or EncoderOptions()
    path, (source, _, factory) = Path(name), name.rpartition(":")
    # Each kind is imported when it is asked for, since transformers alone takes seconds.
    if source.endswith(".py"):
        from driftsight.models.explain.subjects.factory import from_factory

        return from_factory(Path(source), factory, options)
    if path.suffix.lower() == ".onnx":
        from driftsight.models.explain.subjects.black_box import from_onnx

        return from_onnx(path, options)
    if path.suffix.lower() == ".safetensors":
        from driftsight.models.explain.subjects.own import from_own

        return from_own(path)
    if path.is_file() or path.suffix.lower() in (*_PICKLES, ".py"):
        raise DriftsightError(
            f"{name} cannot be loaded as it is. Name an .onnx file, a hub model or its folder, or "
            "FILE.py:FUNCTION, where the function builds your torch model and loads its weights."
        )
    if not path.exists() and (name.startswith((".", "/")) or len(path.parts) > 2):
        raise DriftsightError(f"{name} does not exist.")
    from driftsight.models.explain.subjects.hub import from_hub

    return from_hub(name)
