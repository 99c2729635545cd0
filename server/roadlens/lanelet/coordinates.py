"""Every node's place in map metres, and the map's place on the earth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roadlens.geometry.pose import Floats
from roadlens.geometry.projection import project_all, transverse_mercator, unproject
from roadlens.geometry.ragged import Bools, plan
from roadlens.lanelet.elements import Nodes
from roadlens.lanelet.georeference import TOLERANCE_M, middle_of, misfits, recovered_crs
from roadlens.lanelet.projector import Projector

FARTHEST_M = 1e8
_SAME_REGION_DEG = 1.0
_CENTROID = "about the centroid of the nodes"


class Stated(NamedTuple):
    """A projector, or what is wrong with it, and the name of the file that has it."""

    projector: Projector | str
    file_name: str


class Frame(NamedTuple):
    crs: str | None
    basis: str
    """Where the projection comes from, or why there is none."""
    doubt: str = ""
    """What speaks against the stated projector or the nodes' latitudes."""


@dataclass(frozen=True, eq=False)
class Coordinates:
    frame: Frame
    points: Floats
    """By node row. Zero for a node that is not `placed`."""
    placed: Bools
    swapped: Bools
    off_earth: Bools
    misfit_m: Floats
    """Zero but for a node that was moved in only one of its two kinds of coordinates."""

    def degrees_at(self, x: float, y: float) -> tuple[float, float] | None:
        try:
            return unproject(self.frame.crs, x, y) if self.frame.crs else None
        except ValueError:
            return None


def place_nodes(nodes: Nodes, stated: Stated | None) -> Coordinates:
    numbers = nodes.numbers
    degrees = np.column_stack([numbers["lat"], numbers["lon"]])
    points = np.column_stack(
        [numbers["local_x"], numbers["local_y"], np.nan_to_num(numbers["ele"], posinf=np.inf)]
    )
    has_local = ~np.isnan(points[:, 0]) | ~np.isnan(points[:, 1])
    local = np.maximum(np.abs(points[:, 0]), np.abs(points[:, 1])) < FARTHEST_M
    # Beside local coordinates, a latitude and longitude of 0 only fill the place.
    given = np.isfinite(degrees).all(axis=1) & ~(has_local & ~degrees.any(axis=1))
    in_range = given & (np.abs(degrees[:, 0]) <= 90) & (np.abs(degrees[:, 1]) <= 180)
    swapped = given & _swapped(degrees, in_range, stated)
    on_earth = in_range & ~swapped

    both, degrees_only = on_earth & local, on_earth & ~has_local
    frame = _frame(stated, degrees[both], points[both], degrees[degrees_only], int(local.sum()))
    misfit = np.zeros(len(points))
    if frame.basis == _CENTROID:
        # This origin is our own choice, so no local coordinates in the file can mean it.
        points[has_local] = np.nan
    if frame.crs and degrees_only.any():
        points[degrees_only, :2] = project_all(frame.crs, *degrees[degrees_only].T)
    if frame.crs and both.any():
        apart = misfits(frame.crs, degrees[both], plan(points[both]))
        # Latitudes that were all rounded are no reason to blame single nodes.
        misfit[both] = np.where(apart > max(TOLERANCE_M, 5 * np.median(apart)), apart, 0)
    placed = (np.abs(points) < FARTHEST_M).all(axis=1)
    points[~placed] = 0
    return Coordinates(frame, points, placed, swapped, given & ~in_range & ~swapped, misfit)


def _swapped(degrees: Floats, in_range: Bools, stated: Stated | None) -> Bools:
    """Those that are on the earth, or where the map is, only with latitude and longitude exchanged."""
    latitudes, longitudes = degrees.T
    possible: Bools = (np.abs(longitudes) <= 90) & (np.abs(latitudes) <= 180)

    def fitting_exchanged(middle: tuple[float, float]) -> Bools:
        away = np.maximum(np.abs(latitudes - middle[0]), np.abs(longitudes - middle[1]))
        exchanged = np.maximum(np.abs(longitudes - middle[0]), np.abs(latitudes - middle[1]))
        fitting: Bools = (away > _SAME_REGION_DEG) & (exchanged < np.minimum(away / 4, _SAME_REGION_DEG))
        return fitting

    origin = stated.projector.origin if stated and isinstance(stated.projector, Projector) else None
    if origin and (swapped := fitting_exchanged(origin)).any():
        return swapped
    if in_range.sum() > (possible & ~in_range).sum():
        return fitting_exchanged(middle_of(degrees[in_range]))
    return possible & ~in_range


def _frame(
    stated: Stated | None, degrees: Floats, local: Floats, degrees_only: Floats, local_count: int
) -> Frame:
    """`degrees` and `local` are of the nodes that have both."""
    projector = stated.projector if stated and isinstance(stated.projector, Projector) else None
    name = stated.file_name if stated else ""
    crs = projector.crs if projector else None
    if projector and projector.kind == "Local" and local_count:
        return Frame(None, f"{name} gives the map no place on the earth")
    if len(local):
        return _frame_of_nodes(crs, name, degrees, local)
    if projector and crs:
        return Frame(crs, f"{projector.kind}, from {name}")
    if len(degrees_only) > local_count:
        return Frame(transverse_mercator(*_centroid(degrees_only)), _CENTROID)
    return Frame(None, "the nodes have no latitude and longitude, and no origin is given")


def _frame_of_nodes(stated_crs: str | None, name: str, degrees: Floats, local: Floats) -> Frame:
    error = float(np.median(misfits(stated_crs, degrees, plan(local)))) if stated_crs else 0
    if stated_crs and error <= TOLERANCE_M:
        return Frame(stated_crs, f"from {name}, with which the nodes agree")
    crs = recovered_crs(degrees, plan(local))
    doubt = f"by {name}, the nodes' lat and lon lie {error:,.2f} m from their local_x and local_y"
    if crs:
        basis = "recovered from the nodes' two kinds of coordinates"
        return Frame(crs, basis, f"{doubt}; the projection is taken from the nodes" if stated_crs else "")
    unfit = "the nodes' lat and lon fit their local_x and local_y in no projection"
    if stated_crs:
        return Frame(stated_crs, f"from {name}", f"{unfit}; the one of {name} is used")
    return Frame(None, unfit, f"{unfit}, so the map has no place on the earth")


def _centroid(degrees: Floats) -> tuple[float, float]:
    middle = np.array(middle_of(degrees))
    away = (degrees - middle + 180) % 360 - 180
    near = (np.abs(away) < _SAME_REGION_DEG).all(axis=1)
    latitude, longitude = np.round(middle + (away[near].mean(axis=0) if near.any() else 0), 8)
    return float(latitude), float((longitude + 180) % 360 - 180)
