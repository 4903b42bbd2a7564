from pathlib import Path
from typing import Annotated

import typer

from driftsight.cli.training import OnnxOut, report_export
from driftsight.extras import needs_extra
from driftsight.files import check_output


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .safetensors file from `road train`.")],
    out: OnnxOut,
) -> None:
    """Write the model as ONNX, for `road predict`, for streams and for `fit --encoder`."""
    check_output(out, [model], "ONNX model", ".onnx")
    with needs_extra("train", "Exporting"):
        from driftsight.models.road.learning.export import export as export_road
        from driftsight.models.road.learning.network import RoadModel
        from driftsight.models.training.storage import load_model

    report_export(out, export_road(load_model(model, RoadModel), out))
