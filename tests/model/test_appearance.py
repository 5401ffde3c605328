import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.model.packed_modes import pack_modes, unpack_modes
from pdmcore.shape import mesh


def test_a_hands_triangles_cover_the_hand_and_not_the_gaps(rendered_hand):
    points = rendered_hand.points @ (1, 1j)
    outline = abs((points.conj() * np.roll(points, 1)).imag.sum()) / 2
    triangles = mesh.triangulate(points, [synthetic.CONTOUR])
    assert len(triangles) == len(points) - 2
    assert mesh.area(points, triangles) == pytest.approx(outline)
    assert mesh.area(points, mesh.triangulate(points)) > 1.2 * outline


def test_a_contour_that_delaunay_would_cross_becomes_an_edge():
    points = np.array([0, 10, 5 + 1j, 5 - 1j])
    assert mesh.triangulate(points, [pdmcore.Contour([0, 1])]).tolist() in (
        [[0, 1, 2], [0, 1, 3]],
        [[0, 1, 3], [0, 1, 2]],
    )


def test_the_modes_are_orthonormal_and_weigh_shape_and_texture_alike(aam):
    appearance = aam.appearance
    assert appearance.texture_mean.shape[1] == pytest.approx(5000, rel=0.03)
    for modes in (
        appearance.texture_modes.reshape(len(appearance.texture_modes), -1),
        appearance.modes,
    ):
        np.testing.assert_allclose(modes @ modes.T, np.eye(len(modes)), atol=1e-3)
    of_shape = np.square(appearance.modes[:, : aam.shape_model.n_modes]).sum(axis=1)
    assert of_shape @ appearance.variances / appearance.variances.sum() == pytest.approx(
        0.5, abs=0.03
    )


def test_a_render_is_a_hand_that_changes_with_the_parameters(aam):
    mean, varied = aam.render(), aam.render([2 * aam.appearance.variances[0] ** 0.5])
    blue, _, red = mean[mean.any(axis=2)].mean(axis=0)
    assert red > blue + 15
    assert (mean.any(axis=2) != varied.any(axis=2)).mean() > 0.005
    textured = aam.render_texture([2 * aam.appearance.texture_variances[0] ** 0.5])
    np.testing.assert_array_equal(textured.any(axis=2), mean.any(axis=2))
    assert abs(textured.astype(int) - mean).max() > 10
    with pytest.raises(pdmcore.Error, match="modes"):
        aam.render(np.zeros(999))


def test_packed_modes_are_small_and_draw_nearly_the_same_textures():
    rng = np.random.default_rng(0)
    modes = np.linalg.qr(rng.normal(size=(3000, 40)))[0].T
    variances = 300 / np.arange(1, 41) ** 1.5
    packed = pack_modes(modes, variances)
    assert packed.nbytes < modes.astype(np.float32).nbytes / 4
    parameters = rng.normal(size=40) * np.sqrt(variances)
    errors = parameters @ (unpack_modes(packed, *modes.shape) - modes)
    assert errors.std() < 0.1 * (parameters @ modes).std()
    with pytest.raises(pdmcore.Error, match="damaged"):
        unpack_modes(packed[:-100], *modes.shape)
