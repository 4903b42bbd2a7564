"""The ways in which invoices can stop looking as they did, each at the stage at which it happens."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageChops

from driftsight.errors import DriftsightError
from driftsight.synthetic import perturbations
from driftsight.synthetic.invoices import overprints
from driftsight.synthetic.invoices.library import unseen_templates
from driftsight.synthetic.invoices.sketch import WHITE
from driftsight.synthetic.invoices.template import Template

Effect = Callable[[Image.Image, float, Random], Image.Image]

LARGEST_TURN = 8


def _towards_white(image: Image.Image, share: float) -> Image.Image:
    return Image.blend(image, Image.new("RGB", image.size, WHITE), share)


def _laid_over(make: Callable[[Random], Image.Image]) -> Effect:
    return lambda page, strength, rng: ImageChops.multiply(page, _towards_white(make(rng), 1 - strength))


_ON_PAPER: dict[str, Effect] = {
    "colour": _laid_over(overprints.coloured_paper),
    "image": _laid_over(overprints.picture),
    "logo": _laid_over(overprints.watermark),
    "yellowed": _laid_over(overprints.yellowed_paper),
    "stamp": _laid_over(overprints.stamp),
    "faded": lambda page, strength, _: _towards_white(page, 0.8 * strength),
}
_IN_SCANNER: dict[str, Effect] = {
    "shadow": _laid_over(overprints.shadow),
    "blur": lambda page, strength, _: perturbations.blur(page, 2.5 * strength),
    "noise": lambda page, strength, _: perturbations.noise(page, 45 * strength),
    "jpeg": lambda page, strength, _: perturbations.recompress(page, round(80 * 0.05**strength)),
}
DRIFT_KINDS = (*_ON_PAPER, "template", "skew", *_IN_SCANNER)


@dataclass(frozen=True)
class Drift:
    kind: str
    # From 0, which changes nothing, to 1.
    strength: float = 1.0

    def __post_init__(self) -> None:
        if self.kind not in DRIFT_KINDS:
            raise DriftsightError(f"There is no drift {self.kind!r}. Choose from {', '.join(DRIFT_KINDS)}.")
        if not 0 <= self.strength <= 1:
            raise DriftsightError(f"A drift's strength must lie between 0 and 1, and is {self.strength}.")

    def template(self, usual: Template, rng: Random) -> Template:
        if self.kind != "template" or not self.strength:
            return usual
        unseen = unseen_templates()
        return unseen[int((1 + rng.random()) / 2 * self.strength * len(unseen))]

    def on_paper(self, sheet: Image.Image, rng: Random) -> Image.Image:
        return self._apply(_ON_PAPER, sheet, rng)

    def turn(self, rng: Random) -> float:
        if self.kind != "skew":
            return 0
        return rng.choice([-1, 1]) * rng.uniform(0.7, 1) * self.strength * LARGEST_TURN

    def in_scanner(self, scan: Image.Image, rng: Random) -> Image.Image:
        return self._apply(_IN_SCANNER, scan, rng)

    def _apply(self, effects: dict[str, Effect], page: Image.Image, rng: Random) -> Image.Image:
        return (
            effects[self.kind](page, self.strength, rng) if self.kind in effects and self.strength else page
        )
