"""The valid product of least cost, as an integer programme for HiGHS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from core.errors import InputError

_MOST_SECONDS = 60
_INFEASIBLE = 2


def least_cost(
    owners: Sequence[int], barred: Mapping[int, Sequence[int]], costs: np.ndarray
) -> list[int] | None:
    """A slot for each variable, none `barred` by another and none of infinite cost. None if there are no such slots."""
    # At most one of an option and all that it bars in one other variable: tighter than a row for each pair.
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for slot, others in barred.items():
        for other in others:
            groups[slot, owners[other]].append(other)
    count, rows, columns = owners[-1] + 1, list(owners), list(range(len(owners)))
    for row, ((slot, _), others) in enumerate(groups.items(), count):
        rows += [row] * (len(others) + 1)
        columns += [slot, *others]
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    usable = np.isfinite(costs)
    # Imported late, since few runs need it and every command would wait for it.
    from scipy.optimize import Bounds, LinearConstraint, milp

    result = milp(
        np.where(usable, costs, 0),
        integrality=np.ones(len(costs)),
        bounds=Bounds(0, usable.astype(float)),
        constraints=LinearConstraint(matrix, np.arange(matrix.shape[0]) < count, 1),
        options={"mip_rel_gap": 0, "time_limit": _MOST_SECONDS},
    )
    if result.status == _INFEASIBLE:
        return None
    if not result.success:
        raise InputError("The rules are too entangled to be solved in a minute. Remove some of them.")
    return np.flatnonzero(result.x > 0.5).tolist()
