"""Where the pictures of parts come from."""

from driftsight.models.explain.parts.coco import from_coco
from driftsight.models.explain.parts.collecting import from_commons
from driftsight.models.explain.parts.folders import from_folders
from driftsight.models.explain.parts.part_image import PartImage
from driftsight.models.explain.parts.pascal import from_pascal_part

__all__ = ["PartImage", "from_coco", "from_commons", "from_folders", "from_pascal_part"]
