"""The input sizes that models may have. Importing this needs no torch."""

from typing import Annotated

from pydantic import Field

SIDES = range(32, 2049)

Side = Annotated[int, Field(ge=SIDES[0], le=SIDES[-1])]
Size = tuple[Side, Side]
