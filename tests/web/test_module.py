"""The module gives Python's results, with each of its options."""

import re

import numpy as np
import pytest

import pdmcore
from support.programs import ROOT
from support.scenes import box_of, mean_distance
from tests.stored.make import NAMES

# Instruction sets differ by the rounding of floats. The stored fits allow as much, in pixels.
ROUNDING = 0.25


def points_of(result, name="points"):
    return np.reshape(result[name], (-1, 2))


def placed(hand, width, height, *corners):
    """As in scenes.js."""
    frame = np.full((height, width, 3), 90, np.uint8)
    for left, top in corners:
        frame[top : top + hand.shape[0], left : left + hand.shape[1]] = hand
    return frame


@pytest.mark.parametrize("kind", NAMES)
def test_each_kind_of_model_fits_finds_and_tracks_as_in_python(kind, javascript, site, hand, truth):
    fit, found, tracks, facts = javascript(f"""
      const model = await Model.load("{kind}.pdm");
      const tracker = new Tracker(model);
      const tracks = [];
      for (let left = 0; left < 6; left++) {{
        tracks.push(await tracker.update(placed(160, 120, [left, 0]), {{ wholeSearch: true }}));
      }}
      return [await model.fit(hand, {{ box }}), await model.find(hand), tracks.at(-1), model];""")
    model = pdmcore.load(site / f"{kind}.pdm")
    assert (facts["kind"], facts["pointCount"]) == (model.kind, model.n_points)
    assert [pdmcore.Contour(**contour) for contour in facts["contours"]] == model.contours
    assert mean_distance(points_of(fit), model.fit(hand, box_of(truth)).points) < ROUNDING
    assert len(found) == len(model.find(hand)) == 1
    assert mean_distance(points_of(found[0]), model.find(hand)[0].points) < 2 * ROUNDING
    tracker = pdmcore.Tracker(model)
    for left in range(6):
        expected = tracker.update(placed(hand, 160, 120, (left, 0)), whole_search=True)
    assert [track["id"] for track in tracks] == [0]
    assert mean_distance(points_of(tracks[0]), expected[0].points) < 2 * ROUNDING


def test_a_fit_has_every_field_of_pythons(javascript, site, hand, truth):
    fit = javascript('return (await Model.load("model.pdm")).fit(hand, { box });')
    expected = pdmcore.load(site / "model.pdm").fit(hand, box_of(truth))
    assert fit["status"] == expected.status == "ok"
    for name in ("confidence", "uncertainty", "visibility"):
        np.testing.assert_allclose(fit[name], getattr(expected, name), rtol=0.1)
    np.testing.assert_allclose(fit["parameters"], expected.parameters, atol=2e-3)
    pose = fit["pose"]
    assert pose["mirrored"] is False
    assert pose["angle"] == pytest.approx(expected.pose.angle, abs=0.01)
    assert pose["scale"] == pytest.approx(expected.pose.scale, rel=0.01)
    assert (pose["x"], pose["y"]) == pytest.approx(expected.points.mean(axis=0), abs=1)


def test_fits_finds_and_tracks_have_pythons_depth_and_attributes(javascript, site, hand, truth):
    facts, *results = javascript("""
      const model = await Model.load("network_3.pdm");
      const tracker = new Tracker(model);
      const results = [await model.fit(hand, { box }), ...(await model.find(hand))];
      model.free();
      results.push(await tracker.start(hand, { box }), ...(await tracker.update(hand)));
      await tracker.update(placed(144, 120));
      return [model, ...results, ...tracker.hidden];""")
    expected = pdmcore.load(site / "network_3.pdm").fit(hand, box_of(truth))
    assert (facts["hasDepth"], facts["attributeNames"]) == (True, ["right_hand", "turn"])
    assert len(results) == 5
    np.testing.assert_allclose(results[0]["depth"], expected.depth, atol=ROUNDING)
    for result in results:
        np.testing.assert_allclose(result["depth"], expected.depth, rtol=0.2, atol=ROUNDING)
        turn = np.degrees(result["pose"]["angle"])
        assert result["attributes"] == pytest.approx(expected.attributes | {"turn": turn}, abs=1e-3)


def test_a_model_without_depth_or_attributes_says_so(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const { depth, attributes } = await model.fit(hand, { box });
      return [model.hasDepth, model.attributeNames, depth, attributes];
    """) == [False, [], None, {}]


def test_a_fit_obeys_its_options(javascript, truth):
    started, pinned, upright, known, rotated = javascript("""
      const model = await Model.load("model.pdm");
      const turned = new ImageData(hand.data.slice(), hand.width);
      new Uint32Array(turned.data.buffer).reverse();
      const turnedBox = [143 - box[2], 119 - box[3], 143 - box[0], 119 - box[1]];
      return [
        await model.fit(hand, { start: truth.map((value, i) => (i < 2 ? NaN : value + 3)) }),
        await model.fit(hand, { box, pinned: { 3: [50, 40], 5: [70, 20] } }),
        await model.fit(turned, { box: turnedBox }),
        await model.fit(turned, { box: turnedBox, angle: Math.PI }),
        await model.fit(turned, { box: turnedBox, rotate: true }),
      ];""")
    assert mean_distance(points_of(started), truth) < 3
    assert points_of(pinned)[[3, 5]].tolist() == [[50, 40], [70, 20]]
    errors = [
        mean_distance(points_of(fit), (143, 119) - truth) for fit in (upright, known, rotated)
    ]
    assert errors[0] > 10
    assert max(errors[1:]) < 3


def test_find_obeys_its_options(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const two = placed(480, 240, [20, 60], [300, 60]);
      const finds = [
        await model.find(two),
        await model.find(two, { maxObjects: 1 }),
        await model.find(two, { minSize: 230 }),
        await model.find(placed(200, 200)),
        await model.find(placed(200, 200), { minConfidence: 0, maxObjects: 1 }),
        await model.find(two, { candidates: [box.map((side, i) => side + (i % 2 ? 60 : 20))] }),
        await model.find(two, { candidates: [] }),
      ];
      return [finds.map((found) => found.length), finds[0].truncated, finds[1].truncated];
    """) == [[2, 1, 0, 0, 1, 1, 0], False, True]


def test_a_track_starts_hides_comes_back_and_is_forgotten(javascript):
    assert javascript("""
      const tracker = new Tracker(await Model.load("no_detector.pdm"), { search: false });
      const empty = placed(144, 120);
      const ids = (tracks) => tracks.map((track) => track.id);
      const seen = { onNothing: await tracker.start(empty, { box }) };
      seen.started = (await tracker.start(hand, { start: truth })).id;
      seen.wantsWhenFull = tracker.wantsCandidates;
      seen.whenGone = ids(await tracker.update(empty, { time: 0 }));
      seen.hidden = tracker.hidden.map((track) => track.status);
      seen.back = ids(await tracker.update(hand, { time: 1, candidates: [box] }));
      await tracker.update(empty, { time: 1.1 });
      seen.muchLater = ids(await tracker.update(hand, { time: 60, candidates: [box] }));
      tracker.reset();
      seen.afterReset = [await tracker.update(hand), (await tracker.start(hand, { box })).id];
      return seen;
    """) == {
        "onNothing": None,
        "started": 0,
        "wantsWhenFull": False,
        "whenGone": [],
        "hidden": ["lost"],
        "back": [0],
        "muchLater": [1],
        "afterReset": [[], 0],
    }


def test_a_tracker_obeys_its_options(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const seen = [];
      for (const options of [{}, { smoothing: 0, memory: 0, maxObjects: 2 }]) {
        const tracker = new Tracker(model, options);
        const two = (left) => placed(480, 240, [left, 60], [left + 280, 60]);
        for (let i = 0; i < 4; i++) await tracker.update(two(20), { wholeSearch: true });
        const tracks = await tracker.update(two(21));
        await tracker.update(placed(480, 240));
        const isSmoothed = tracks[0].points[0] !== tracks[0].rawPoints[0];
        seen.push([tracks.length, isSmoothed, tracker.hidden.length, tracker.searching]);
      }
      const pinned = new Map([[0, truth.slice(0, 2)]]);
      const [track] = await new Tracker(model).update(hand, { pinned });
      return [...seen, track.uncertainty[0]];
    """) == [[1, True, 1, True], [2, False, 0, True], 0]


def test_a_model_loads_from_bytes_and_blobs_with_its_description(javascript):
    models = javascript("""
      const bytes = await (await fetch("no_detector.pdm")).arrayBuffer();
      const shifted = Uint8Array.of(7, ...new Uint8Array(bytes)).subarray(1);
      return Promise.all([bytes, shifted, new Blob([bytes])].map(Model.load));""")
    assert [model["pointNames"][0] for model in models] == ['NaN "é"'] * 3
    assert not models[0]["hasDetector"]


def test_the_module_works_in_a_worker(javascript):
    assert (
        javascript("""
      const source = `onmessage = async ({ data }) => {
        const { Model } = await import("${location.origin}/pdmcore/pdmcore.js");
        const model = await Model.load("${location.origin}/model.pdm");
        postMessage((await model.find(data)).length);
      };`;
      const worker = new Worker(URL.createObjectURL(new Blob([source])));
      worker.postMessage(yuvFrame(hand, "NV12"));
      return new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });
    """)
        == 1
    )


def test_the_manuals_examples_run(javascript):
    examples = re.findall(
        r"^```js\n(.*?)^```", (ROOT / "docs/guides/browser.md").read_text(), re.M | re.S
    )
    assert examples
    for example in examples:
        printed = javascript(f"""
          const [imageData, videoFrame] = [hand, yuvFrame(hand, "I420")];
          const printed = [];
          const console = {{ log: (...values) => printed.push(values) }};
          {re.sub("(?m)^import .*", "", example)}
          return printed;""")
        assert len(printed) == example.count("console.log")
