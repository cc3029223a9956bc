import numpy as np
import pytest

from gazelab.stabilization.head import Camera
from gazelab.stabilization.tracker import BLUE, locate_target

FOCAL = 120 / np.tan(np.radians(25))


def picture(right, up, colour=(255, 0, 0)):
    """A disc this many pixels off the centre of a grey image, with its edge smoothed."""
    rows, columns = np.mgrid[:240, :320]
    distance = np.hypot(columns - 159.5 - right, 119.5 - rows - up)
    cover = np.clip(8.5 - distance, 0, 1)[..., None]
    return np.rint(cover * colour + (1 - cover) * 120).astype(np.uint8)


@pytest.mark.parametrize(("right", "up"), [(0, 0), (0.3, -0.6), (-120.25, 80.7)])
def test_the_direction_is_found_to_a_twentieth_of_a_pixel(right, up):
    expected = np.arctan2(right, FOCAL), np.arcsin(up / np.linalg.norm([right, up, FOCAL]))
    assert locate_target(picture(right, up), Camera()) == pytest.approx(expected, abs=0.05 / FOCAL)


def test_a_target_that_is_absent_cut_or_of_another_colour_is_not_seen():
    blue = picture(0, 0, (0, 0, 255))
    for image in (np.zeros_like(blue), picture(155, 0), picture(0, 115), blue):
        assert locate_target(image, Camera()) is None
    assert locate_target(blue, Camera(), BLUE) == pytest.approx((0, 0))


def test_an_image_of_another_size_is_refused():
    with pytest.raises(ValueError, match="head description says"):
        locate_target(picture(0, 0)[:100], Camera())
