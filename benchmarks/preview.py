"""Panning a generated city of 5,000 lanelets in headless Chromium, against panning a single lanelet.

Run `python -m benchmarks.preview`; it needs `chromium` on PATH. A frame is one step of a pan, timed from
the move until its pixels can be read back, in the page's thread. Without a GPU all drawing is in that time.
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.city import city_text
from benchmarks.map_drawing import MapDrawing
from roadlens.ide.preview import picture_of
from roadlens.ide.workspace import Workspace
from roadlens.preview.page import standalone_page
from tests.preview.browser import browser_page, drawn

_CITY_MEGABYTES = 17
_VIEWS = {"whole map": None, "district": 2, "street": 10}
"""In pixels per metre."""
_PAN = """async (scale) => {
  if (scale) stage.move((camera) => camera.zoom(scale / camera.scale));
  await new Promise((done) => setTimeout(done, 1000));
  const frame = () => new Promise(requestAnimationFrame), times = [];
  for (let step = 0; step < 120; step++) {
    const before = frame().then(() => performance.now());
    stage.move((camera) => camera.pan(9 * Math.cos(step / 20), 9 * Math.sin(step / 20)));
    await frame();
    for (const canvas of [byId("ground"), byId("picture")]) canvas.getContext("2d").getImageData(0, 0, 1, 1);
    times.push(performance.now() - await before);
  }
  return times;
}"""


def _page_of(path, text):
    path.write_text(text)
    start = time.process_time()
    analysis = Workspace().analyse_file(path)
    findings, checked = len(analysis.findings), time.process_time()
    page = path.with_suffix(".html")
    size = page.write_bytes(standalone_page(picture_of(analysis)).encode())
    ratio = (time.process_time() - checked) / (checked - start)
    lanelets = len(analysis.model.map.lanelets)
    return (
        page,
        f"{lanelets:,} lanelets, {findings} findings: {size / 1e6:.1f} MB, made in {ratio:.1f} x a check",
    )


async def _frames_ms(page, path, scale):
    await page.goto(path.as_uri())
    await drawn(page)
    times = await page.evaluate(_PAN, scale)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


async def main():
    single = MapDrawing()
    single.lanelet([(0, 4), (60, 4)], [(0, 0), (60, 0)])
    with tempfile.TemporaryDirectory() as folder:
        baseline, _ = _page_of(Path(folder, "single.osm"), single.text())
        city, summary = _page_of(Path(folder, "city.osm"), city_text(_CITY_MEGABYTES))
        print(summary)
        async with browser_page(1280, 800) as page:
            base, _ = await _frames_ms(page, baseline, None)
            print(f"{'one lanelet':12} median {base:5.1f} ms")
            for name, scale in _VIEWS.items():
                median, slow = await _frames_ms(page, city, scale)
                print(f"{name:12} median {median:5.1f} ms, {median / base:4.1f} x; 95% within {slow:5.1f} ms")


if __name__ == "__main__":
    asyncio.run(main())
