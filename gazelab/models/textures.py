"""The scenes' textures, made in code or read from an image. RGB, with the top row first."""

import functools
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from gazelab.errors import InputError

Texture = NDArray[np.uint8]

SIDE_PX = 512
LEAF_RADII_PX = (2.5, 60.0)
IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM")
LEAST_SIDE_PX, MAX_PIXELS = 16, 120_000_000
KEPT_SIDE_PX = 1280
"""A larger image is shrunk to this along its longer side."""
MAX_REDNESS = 30
"""How far red may exceed green and blue, of 255, and not draw the ball's tracker."""


@functools.cache
def dead_leaves(seed: int, tint: tuple[float, float, float]) -> Texture:
    """Discs of all sizes that cover each other, on a tile that repeats without a seam.

    Their number falls as the cube of their radius, which gives the edges at every scale that
    photographs have. `tint` scales red, green and blue, from 0 to 1.
    """
    rng, count = np.random.default_rng(seed), 2500
    least, most = LEAF_RADII_PX
    radii = rng.uniform(most**-2, least**-2, count) ** -0.5
    radii[: count // 20] = rng.uniform(most / 4, most, count // 20)  # These cover the ground.
    shade = np.full((SIDE_PX, SIDE_PX), 0.6)
    centres, shades = rng.integers(SIDE_PX, size=(count, 2)), rng.uniform(0.2, 1, count)
    for radius, centre, leaf in zip(radii, centres, shades, strict=True):
        span = np.arange(-int(radius) - 1, int(radius) + 2)
        cover = np.clip(radius - np.hypot(span, span[:, None]) + 0.5, 0, 1)
        window = np.ix_(*(centre[:, None] + span) % SIDE_PX)
        shade[window] += cover * (leaf - shade[window])
    return np.asarray(255 * shade[..., None] * tint, np.uint8)


def stripes(pairs: int) -> Texture:
    """Upright light and dark stripes. They are mottled, or vertical motion would not show."""
    is_light = np.arange(SIDE_PX) * 2 * pairs // SIDE_PX % 2
    mottle = dead_leaves(0, (1, 1, 1))
    return np.asarray(0.3 * mottle + 175 * is_light[:, None], np.uint8)


def mirrored(texture: Texture) -> Texture:
    """The texture and its three mirror images, which repeat without a seam."""
    height, width, _ = texture.shape
    return np.pad(texture, [(0, height), (0, width), (0, 0)], "symmetric")


def without_red(texture: Texture) -> Texture:
    """The texture with its reds dulled, so that the ball is the only red thing."""
    reddest = texture[..., 1:].max(axis=2).astype(int) + MAX_REDNESS
    return np.dstack([np.minimum(texture[..., 0], reddest).astype(np.uint8), texture[..., 1:]])


def read_image(path: Path) -> Texture:
    """An image file as a viewer shows it: upright, and with white behind what is transparent."""
    too_large = InputError(f"{path} has over {MAX_PIXELS // 10**6} million pixels. Shrink it.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, "r", IMAGE_FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            file.draft(None, (KEPT_SIDE_PX, KEPT_SIDE_PX))
            image = _eight_bits(ImageOps.exif_transpose(file)).convert("RGBA")
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or is not an image in one of {', '.join(IMAGE_FORMATS)}."
        ) from error
    image.thumbnail((KEPT_SIDE_PX, KEPT_SIDE_PX))
    if min(image.size) < LEAST_SIDE_PX:
        raise InputError(
            f"{path} is too small or too narrow. Each side needs {LEAST_SIDE_PX} pixels, once the "
            f"longer has at most {KEPT_SIDE_PX}."
        )
    return np.array(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))[..., :3]


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper greys at 255. A camera seldom fills their range, so stretch them."""
    if not image.mode.startswith(("I", "F")):
        return image
    grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    grey -= grey.min()
    return Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
