"""Which things belong together: equal keys, near points, connected groups."""

import numpy as np

from roadlens.geometry.ragged import Ints, Plan, runs

_CORNERS = np.array([0, 1, 1 << 32, (1 << 32) + 1])


def equal_pairs(these: Ints, those: Ints) -> tuple[Ints, Ints]:
    """Every i and j with `these[i] == those[j]`, sorted."""
    order = np.argsort(those, kind="stable")
    ordered = those[order]
    firsts = np.searchsorted(ordered, these, "left")
    counts = np.searchsorted(ordered, these, "right") - firsts
    return np.repeat(np.arange(len(these)), counts), order[runs(firsts, counts)]


def near_pairs(these: Plan, those: Plan, reach: float) -> tuple[Ints, Ints]:
    """Every i and j that lie within `reach` of each other."""

    def cells(points: Plan) -> Ints:
        column, row = (np.floor(axis / (2 * reach)).astype(np.int64) for axis in (points.real, points.imag))
        return (column << 32) + row

    # A square as large as a cell touches just the cells of its four corners.
    corner = cells(these - reach * (1 + 1j))
    mine, theirs = equal_pairs(np.add.outer(corner, _CORNERS).ravel(), cells(those))
    mine //= 4
    near = np.abs(these[mine] - those[theirs]) <= reach
    return mine[near], theirs[near]


def components(count: int, these: Ints, those: Ints) -> Ints:
    """For each of `count` things, the lowest one that the given pairs connect it to."""
    labels = np.arange(count)
    while (apart := labels[these] != labels[those]).any():
        these, those = these[apart], those[apart]
        a, b = labels[these], labels[those]
        np.minimum.at(labels, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(labels[labels], labels):
            labels = labels[labels]
    return labels


def grouped(members: Ints, labels: Ints) -> list[Ints]:
    """The members with each label, by rising label."""
    order = np.argsort(labels, kind="stable")
    return np.split(members[order], np.flatnonzero(np.diff(labels[order])) + 1) if len(members) else []
