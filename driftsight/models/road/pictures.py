"""A frame as the model sees it, in training and in a stream alike."""

from driftsight.features.decoding import Pixels, decode
from driftsight.features.frames import Content


def road_picture(content: Content, size: tuple[int, int]) -> Pixels:
    return decode(content, size)
