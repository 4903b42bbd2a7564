"""The usual ways to scale pixels for a model: R, G, B means and deviations, on a scale of 0 to 1."""

Colour = tuple[float, float, float]

SCALINGS: dict[str, tuple[Colour, Colour]] = {
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "unit": ((0.0,) * 3, (1.0,) * 3),
    "symmetric": ((0.5,) * 3, (0.5,) * 3),
    "raw": ((0.0,) * 3, (1 / 255,) * 3),
}
