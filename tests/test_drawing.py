import numpy as np
import pytest

from pdmcore import drawing


@pytest.mark.parametrize("visible", [[True, False], [0.9, 0.2]])
def test_a_hidden_point_is_a_ring_and_a_visible_one_a_dot(visible):
    picture = np.zeros((40, 80, 3), np.uint8)
    drawing.draw_shape(picture, [(20, 20), (60, 20)], colour=(0, 255, 0), visible=visible)
    green = picture[20, :, 1]
    assert green[20] == 255
    assert green[60] == 0
    assert green[62:66].max() > 200
