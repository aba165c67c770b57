import numpy as np
import pytest

from core.chunks import map_chunks


@pytest.mark.parametrize("rows", [0, 1, 6, 7])
@pytest.mark.parametrize("size", [0, 3, 100])
def test_chunks_change_no_result(rows, size):
    X = np.arange(2 * rows).reshape(rows, 2)
    np.testing.assert_array_equal(map_chunks(np.transpose, X, size, axis=1), X.T)
