"""What stands for a photo."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

type Photo = (
    str | os.PathLike[str] | bytes | bytearray | np.ndarray[Any, np.dtype[np.uint8]] | Image
)
"""A path; an image file's bytes; upright grey, RGB or RGBA pixels; or a PIL image."""
