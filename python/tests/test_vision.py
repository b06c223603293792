import numpy as np
import pytest

import kcf

rng = np.random.default_rng(0)


@pytest.mark.parametrize(("dtype", "sum_type"), [(np.uint8, np.int32), (np.float32, np.float32)])
def test_integral_in_any_layout(dtype, sum_type):
    image = rng.integers(0, 256, (37, 53)).astype(dtype)
    for array in (image, image.T, image[3:, 5:-2], image[::-1, ::2], image[:1], image[:, :1]):
        sums = kcf.integral(array)
        assert sums.dtype == sum_type
        np.testing.assert_array_equal(sums, np.pad(array.cumsum(0).cumsum(1), [(1, 0), (1, 0)]))


@pytest.mark.parametrize("norm", ["l1", "l2", "hamming"])
def test_knn_equals_a_full_sort(norm):
    query, train = (rng.integers(0, 256, (count, 33), np.uint8) for count in (17, 101))
    if norm == "hamming":
        table = np.unpackbits(query[:, None] ^ train, axis=2).sum(2)
    else:
        query, train = query.astype(np.float32), np.asfortranarray(train, np.float32)
        table = np.linalg.norm(query[:, None] - train, int(norm[1]), axis=2)
    indices, distances = kcf.Matcher(norm).knn(query, train, 3)
    np.testing.assert_array_equal(indices, table.argsort(1, kind="stable")[:, :3])
    np.testing.assert_allclose(distances, np.sort(table, 1)[:, :3], rtol=1e-5)


def test_knn_filters():
    query, train = np.float32([[0], [2], [10]]), np.float32([[0], [3], [20]])

    def nearest(k=1, **filters):
        return kcf.Matcher().knn(query, train, k, **filters)[0][:, -1].tolist()

    assert nearest() == [0, 1, 1]
    assert nearest(k=4) == [-1, -1, -1]
    assert nearest(radius=5) == [0, 1, -1]
    assert nearest(ratio=0.4) == [0, -1, -1]
    assert nearest(cross_check=True) == [0, 1, -1]
    assert nearest(mask=np.uint8([[0, 0, 1]] * 3)) == [2, 2, 2]
    assert kcf.Matcher().knn(query[:0], train, 2)[0].shape == (0, 2)
    assert kcf.Matcher().knn(query, train[:0], 1)[0].tolist() == [[-1]] * 3


def test_flow_recovers_a_shift(make_scene):
    scene = make_scene(size=(72, 96))
    flow = kcf.BroxFlow().compute(scene.frame(0), scene.frame(1))
    assert flow.shape == (72, 96, 2)
    assert np.median(flow, axis=(0, 1)) == pytest.approx((3, 2), abs=0.1)


def test_cascade_finds_a_bright_square(bright_square):
    model, image = bright_square
    cascade = kcf.SoftCascade(model, min_scale=1, max_scale=1, scales=1)
    boxes, scores = cascade.detect(image)
    assert boxes.tolist() == [[40, 24, 16, 16]]
    assert scores.tolist() == [2]
    assert cascade.detect(image, regions=[(0, 0, 20, 20)])[0].shape == (0, 4)


def test_misuse_is_named(tmp_path):
    grey = np.zeros((20, 20), np.uint8)
    with pytest.raises(TypeError, match="uint8 or float32.*float64"):
        kcf.integral(np.zeros((4, 4)))
    with pytest.raises(ValueError, match=r"\(h, w\).*\(4, 4, 3\)"):
        kcf.integral(np.zeros((4, 4, 3), np.uint8))
    with pytest.raises(ValueError, match="l1, l2, hamming"):
        kcf.Matcher("cosine")
    with pytest.raises(ValueError, match="k must"):
        kcf.Matcher().knn(grey, grey, 0)
    with pytest.raises(ValueError, match="20.*7|7.*20"):
        kcf.Matcher().knn(grey, grey[:, :7], 1)
    with pytest.raises(ValueError, match="scale_factor"):
        kcf.BroxFlow(scale_factor=1)
    with pytest.raises(ValueError, match="20x10"):
        kcf.BroxFlow().compute(grey, grey[:10])
    with pytest.raises(ValueError, match="absent.xml"):
        kcf.SoftCascade(tmp_path / "absent.xml")
