"""All of `image`, which `npx.image` offers too."""

import mxloom.image
from mxloom.image import *  # noqa: F403

__all__: list[str] = []
__all__ += mxloom.image.__all__
