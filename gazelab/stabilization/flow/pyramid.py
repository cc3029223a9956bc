"""Turns an image of any size into a pyramid of smooth grey ones, the largest near 320 × 240."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from gazelab.stabilization.flow.tiles import BORDER, TILE

PIXELS = 320 * 240
SMOOTHING = 0.95
"""The Gaussian's standard deviation in pixels. It keeps aliasing out of sub-pixel shifts."""
LEAST_SIDE = 64


class Level(NamedTuple):
    """One image of a pyramid.

    Attributes:
        pixels: Grey levels of 0 to 255, with a copy of the edge `BORDER` pixels wide all round.
        scale: The size of its pixels, in those of the original image.
        centre: The column and the row of the optical axis in `pixels`.
    """

    pixels: NDArray[np.float32]
    scale: float
    centre: tuple[float, float]


def build_pyramid(image: NDArray[np.uint8]) -> list[Level]:
    """The levels of a grey, RGB or RGBA image, finest first. Each is half the size of the last."""
    height, width = image.shape[:2]
    image = np.ascontiguousarray(image)
    is_grey = image.size == height * width
    grey = image.reshape(height, width) if is_grey else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    ratio, side = math.sqrt(height * width / PIXELS), min(height, width)
    # Whole factors treat every pixel alike, so that resizing adds no pattern of its own.
    enlarge = max(math.floor(1 / ratio), math.ceil(LEAST_SIDE / side))
    scale = 1 / enlarge if enlarge > 1 else max(min(round(ratio), side // LEAST_SIDE), 1)
    if scale > 1:
        grey = grey[: height - height % int(scale), : width - width % int(scale)]
    if scale != 1:
        method = cv2.INTER_AREA if scale > 1 else cv2.INTER_CUBIC
        grey = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=method)
    smoothing = SMOOTHING * max(0.8 * enlarge, 1)
    weights = cv2.getGaussianKernel(2 * round(2.5 * smoothing) + 1, smoothing, cv2.CV_32F)
    pixels = cv2.sepFilter2D(_padded(grey, BORDER), cv2.CV_32F, weights, weights)
    column, row = (width / scale - 1) / 2, (height / scale - 1) / 2
    levels = [Level(np.asarray(pixels), scale, (column + BORDER, row + BORDER))]
    while min(pixels.shape) - 2 * BORDER >= 2 * (TILE + 4):
        pixels = _padded(cv2.pyrDown(pixels), BORDER // 2)
        scale, column, row = 2 * scale, column / 2, row / 2
        levels.append(Level(np.asarray(pixels), scale, (column + BORDER, row + BORDER)))
    return levels


def _padded(image: np.ndarray, width: int) -> np.ndarray:
    return cv2.copyMakeBorder(image, width, width, width, width, cv2.BORDER_REPLICATE)
