"""The road model and the segmenter, as classifiers of one picture."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from driftsight.errors import DriftsightError, first_line
from driftsight.models.explain.subject import WHITE, Subject, two_sided
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.pictures import road_picture
from driftsight.models.segmentation.network import Segmenter
from driftsight.models.training.storage import load_model


def from_own(path: Path) -> Subject:
    try:
        with safe_open(path, "pt") as file:
            kind = (file.metadata() or {}).get("driftsight")
    except (SafetensorError, OSError) as error:
        raise DriftsightError(f"Cannot read {path}: {first_line(error)}") from None
    if kind == RoadModel.kind:
        road = load_model(path, RoadModel).requires_grad_(False)
        return Subject(str(path), road.design.size, ["dry", "wet"], _StillRoad(road).eval(), road_picture)
    if kind == Segmenter.kind:
        segmenter = load_model(path, Segmenter).requires_grad_(False)
        design, network = segmenter.design, _PageShares(segmenter).eval()
        caveat = f"{path} is given a blank text mask, so its shares can differ from `documents predict`."
        return Subject(
            str(path),
            design.size,
            design.classes,
            network,
            preferred_layer="model.context",
            blank=WHITE,  # A grey patch on paper looks like a logo.
            caveat=caveat if design.uses_text else "",
        )
    raise DriftsightError(
        f"{path} is no road model or segmenter. For a hub model, name its folder; "
        "for your own weights, FILE.py:FUNCTION."
    )


class _StillRoad(nn.Module):
    """Judges a frame as a stream judges its first: as if those before it had been the same."""

    def __init__(self, model: RoadModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.model.encode(255 * pictures.permute(0, 2, 3, 1))
        sequence = features[:, None].expand(-1, self.model.design.length, -1)
        return two_sided(self.model.judge(sequence)[:, None])


class _PageShares(nn.Module):
    """A class's probability is its expected share of the page. The text mask is left blank."""

    def __init__(self, model: Segmenter) -> None:
        super().__init__()
        self.model = model

    def forward(self, pictures: Tensor) -> Tensor:
        no_text = pictures.new_zeros(len(pictures), *pictures.shape[2:])
        logits: Tensor = self.model(255 * pictures.permute(0, 2, 3, 1), no_text)
        return logits.log_softmax(dim=1).logsumexp((2, 3))
