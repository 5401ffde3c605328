"""Deadlines under a coarse clock. The clocks here count, so no test depends on timing."""

import numpy as np
import pytest


@pytest.mark.parametrize(("tick", "pace"), [(1, 0.0007), (1, 0.006), (0.1, 0.006), (0.005, 0.006)])
def test_a_deadline_shorter_than_a_tick_is_kept(tick, pace, javascript):
    """Each poll takes `pace` milliseconds, and the browser's clock moves by a `tick` at a time."""
    taken = javascript(f"""
      const {{ Pace, pollClock }} = await import("./pdmcore/clock.js");
      let time = 0;
      performance.now = () => Math.floor(time / {tick}) * {tick};
      const pace = new Pace();
      const taken = [];
      for (let call = 0; call < 400; call++) {{
        time = 10 * call + ((call * 0.618034) % 1);
        const begun = time;
        pace.run(0.0003, () => {{
          while (pollClock() < 0.3) time += {pace};
        }});
        taken.push(time - begun);
      }}
      return taken;""")
    assert max(taken) < 0.3 + 2 * tick + pace
    np.testing.assert_allclose(taken[100:], 0.3, rtol=0.2)


def test_the_core_reads_that_clock(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const tracker = new Tracker(model);
      await tracker.start(hand, { box });
      performance.now = () => 0;
      const statuses = [];
      for (const deadline of [0, 20e-6, 1]) {
        statuses.push((await model.fit(hand, { box, deadline })).status);
      }
      for (const deadline of [0, 1]) {
        statuses.push((await tracker.update(hand, { deadline }))[0].status);
      }
      return statuses;""") == ["deadline", "deadline", "ok", "deadline", "ok"]


def test_find_and_start_stop_at_a_deadline(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      performance.now = () => 0;
      const rushed = await model.find(hand, { deadline: 0 });
      const whole = await model.find(hand, { deadline: 9 });
      const track = await new Tracker(model).start(hand, { box, deadline: 0 });
      return [rushed.length, rushed.truncated, whole.length, whole.truncated, track.status];
    """) == [0, True, 1, False, "deadline"]


def test_a_known_number_is_always_given_and_milliseconds_get_a_warning(javascript):
    assert javascript("""
      const tracker = new Tracker(await Model.load("model.pdm"), { objects: 2 });
      const [warnings, counts] = [[], []];
      console.warn = (text) => warnings.push(text);
      for (let frame = 0; frame < 7; frame++) {
        const tracks = await tracker.update(placed(400, 200, [20, 10]), { time: 33 * frame });
        counts.push(tracks.length);
      }
      return [Math.min(...counts), warnings.length];""") == [2, 1]
