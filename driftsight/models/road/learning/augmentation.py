"""Changes that are the same for all frames of a clip, apart from a light that swells and fades."""

import math

import torch
from torch import Tensor
from torch.nn import functional

# At a strength of 1.
LARGEST_ANGLE = math.radians(45)
ZOOMS = (-0.1, 0.05)
PERSPECTIVE = 0.1
FLIP_CHANCE = 0.2
NOISE = 8
DROPPED_SHARES = (0.03, 0.15)
DROPOUT_GRID = (12, 16)
BRIGHTNESS = 30
# Radians a frame.
FASTEST_LIGHT = 1.0


def augmented(clips: Tensor, strength: float) -> Tensor:
    """N x frames x H x W x 3, from 0 to 255."""
    count, frames, height, width, _ = clips.shape
    with clips.device, torch.autocast(clips.device.type, enabled=False):
        planes = clips.permute(0, 1, 4, 2, 3).reshape(count, -1, height, width).float()
        grid = _warps(count, height, width, strength)
        planes = functional.grid_sample(planes, grid, padding_mode="reflection", align_corners=False)
        pixels = planes.reshape(count, frames, 3, height, width)
        pixels = pixels + strength * BRIGHTNESS * _between(-1, 1, count, 1, 1, 1, 1)
        pixels = pixels + strength * NOISE * torch.rand(count, 1, 1, 1, 1) * torch.randn_like(pixels[:, :1])
        kept = torch.rand(count, 1, *DROPOUT_GRID) > strength * _between(*DROPPED_SHARES, count, 1, 1, 1)
        pixels = pixels * functional.interpolate(kept.float(), (height, width))[:, None]
        if frames > 1:
            pixels = pixels * light_factors(count, frames, strength)[..., None, None, None]
    return pixels.clamp(0, 255).permute(0, 1, 3, 4, 2)


def light_factors(count: int, frames: int, strength: float) -> Tensor:
    """The thesis's A sin(k (i + b)), as an exponent of 2. As a factor it would pass through 0."""
    phases = _between(0, FASTEST_LIGHT, count, 1) * torch.arange(frames) + _between(0, math.tau, count, 1)
    return torch.exp2(strength * torch.rand(count, 1) * phases.sin())


def _warps(count: int, height: int, width: int, strength: float) -> Tensor:
    """Where each pixel comes from, after a flip, a crop, a shear, a rotation and a change of perspective."""
    upright = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, height, width], align_corners=False)
    x, y = upright.unbind(dim=-1)
    turn, shear, lean, tilt = strength * _between(-1, 1, 4, count, 1, 1)
    turn, aspect = turn * LARGEST_ANGLE, width / height
    scale = (1 + strength * _between(*ZOOMS, count, 1, 1)) / (1 + PERSPECTIVE * (lean * x + tilt * y))
    x = x * aspect * (torch.rand(count, 1, 1) - FLIP_CHANCE).sign() + y * (shear * LARGEST_ANGLE).tan()
    turned = [(x * turn.cos() - y * turn.sin()) / aspect, x * turn.sin() + y * turn.cos()]
    return torch.stack(turned, dim=-1).mul(scale[..., None])


def _between(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)
