import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS, Transformer

from roadlens.geometry.projection import (
    mgrs_square,
    project,
    project_all,
    tangent_plane,
    transverse_mercator,
    unproject,
    utm_about,
    utm_meridian,
)

UTM_32 = "+proj=utm +zone=32 +datum=WGS84"


@pytest.mark.parametrize(
    "crs",
    [
        UTM_32,
        f"\n  {UTM_32} +units=m +geoidgrids=egm96_15.gtx +vunits=m +no_defs ",
        "+proj=utm +zone=32 +ellps=GRS80 +nadgrids=absent.gsb",
        "EPSG:25832+5783",
        CRS("EPSG:32632").to_wkt(),
    ],
)
def test_the_central_meridian_meets_the_equator_at_the_false_easting(crs):
    assert project(crs, 0, 9) == pytest.approx((500_000, 0), abs=1e-6)


@pytest.mark.parametrize(
    ("crs", "latitude", "said"),
    [
        ("nonsense", 0, "not a valid PROJ or WKT"),
        ("", 0, "not a valid PROJ or WKT"),
        ("+proj=longlat +datum=WGS84", 0, "not a projection to metres"),
        (UTM_32, 91, "not on the earth"),
        (UTM_32, float("nan"), "not on the earth"),
        (tangent_plane(0, -170), 0, "outside the area"),
    ],
)
def test_a_bad_system_or_point_is_refused_in_plain_words(crs, latitude, said):
    with pytest.raises(ValueError, match=said):
        project(crs, latitude, 9)


@pytest.mark.parametrize(
    ("grid", "epsg", "latitude", "longitude"),
    [
        ("54SUE", 32654, 35.68, 139.76),
        ("32UMV", 32632, 49.0, 8.4),
        ("56HLH", 32756, -33.86, 151.2),
        ("18t wl", 32618, 40.75, -73.99),
    ],
)
def test_an_mgrs_square_counts_from_its_corner(grid, epsg, latitude, longitude):
    east, north = Transformer.from_crs(4326, epsg).transform(latitude, longitude)
    assert project(mgrs_square(grid), latitude, longitude) == pytest.approx((east % 1e5, north % 1e5))


@pytest.mark.parametrize("grid", ["", "99XXX", "54SAE", "54SU"])
def test_what_is_no_mgrs_square_is_refused(grid):
    with pytest.raises(ValueError, match="not an MGRS square"):
        mgrs_square(grid)


def test_norway_and_svalbard_have_their_own_zones():
    assert [utm_meridian(*point) for point in [(49, 5), (60, 5), (78, 10), (0, 180)]] == [3, 9, 15, -177]


@given(
    st.floats(-79, 83), st.floats(-179, 179), st.sampled_from([utm_about, tangent_plane, transverse_mercator])
)
def test_a_system_about_a_point_starts_there_and_leads_back(latitude, longitude, about):
    crs = about(latitude, longitude)
    assert project(crs, latitude, longitude) == pytest.approx((0, 0), abs=1e-3)
    ((x, y),) = project_all(crs, [latitude + 0.01], [longitude - 0.01])
    assert unproject(crs, x, y) == pytest.approx((latitude + 0.01, longitude - 0.01), abs=1e-7)
