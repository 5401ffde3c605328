"""Bad input gets an error that names its cause, and no memory is lost."""

import json

MISTAKES = {
    'Model.load("absent.pdm")': "file: cannot read absent.pdm: the server answered 404",
    'Model.load("hand.png")': "model: hand.png: ",
    "Model.load(bytes.slice(0, -9))": "model: the model file is cut off",
    "Model.load(new Uint8Array())": "model: ",
    "Model.load(3)": "argument: a model comes from a URL",
    "model.fit(hand)": "argument: give either a box or a start",
    "model.fit(hand, box)": "argument: options must be an object",
    "model.fit(hand, { box, dedline: 1 })": 'argument: there is no option "dedline"',
    'model.fit(hand, { box: ["1", 2, 3, 4] })': "argument: box must be the numbers",
    "model.fit(hand, { box: [9, 9, 1, 1] })": "inverted",
    "model.fit(hand, { start: [1, 2] })": "argument: ",
    "model.fit(hand, { start: truth, rotate: true })": "argument: angle and rotate go with a box",
    "model.fit(hand, { box, deadline: -1 })": "argument: deadline must be 0 seconds or more",
    "model.fit(hand, { box, pinned: { 13: [1, 1] } })": "argument: a pinned point's index",
    "model.fit(hand, { box, pinned: { nose: [1, 1] } })": "argument: pinned must map",
    "model.find(hand, { maxObjects: 0 })": "argument: maxObjects must be a whole number",
    'model.find(hand, { rotate: "no" })': "argument: rotate must be true or false",
    'model.find("hand.png")': "argument: a picture must be an ImageData",
    "model.find(null)": "argument: a picture must be an ImageData",
    "model.find(new Image())": "argument: the picture is empty",
    'model.find(document.createElement("video"))': "argument: this video has no frame",
    "model.find(closed)": "argument: this VideoFrame has been closed",
    "model.find(freed)": "argument: this picture has been freed",
    "blind.find(hand)": "argument: this model was trained without a detector",
    "new Tracker(blind)": "argument: this model has no detector",
    'new Tracker("model.pdm")': "argument: a tracker needs a Model",
    "new Tracker(model, { smoothing: -1 })": "argument: smoothing",
    "tracker.update(hand, { time: Infinity })": "argument: the time is NaN or infinite",
    "Promise.all([tracker.update(hand), tracker.update(hand)])": "busy: await the tracker's",
}

SETTING = """
  const model = await Model.load("model.pdm");
  const blind = await Model.load("no_detector.pdm");
  const bytes = await (await fetch("model.pdm")).arrayBuffer();
  const tracker = new Tracker(model);
  const closed = yuvFrame(hand, "I420");
  closed.close();
  const freed = await Picture.from(hand);
  freed.free();
  freed.free();
"""


def as_functions(mistakes):
    return "{" + ", ".join(f"{json.dumps(code)}: () => {code}" for code in mistakes) + "}"


def test_each_mistake_is_named_and_leaves_the_model_working(javascript):
    messages, status = javascript(f"""{SETTING}
      const messages = {{}};
      for (const [code, work] of Object.entries({as_functions(MISTAKES)})) {{
        messages[code] = await failure(work);
      }}
      return [messages, (await model.fit(hand, {{ box }})).status];""")
    assert status == "ok"
    wrong = {
        code: message
        for code, message in messages.items()
        if not str(message).startswith("PdmError") or MISTAKES[code] not in message
    }
    assert wrong == {}


def test_a_tracker_outlives_its_model(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const tracker = new Tracker(model);
      model.free();
      tracker.reset();
      return [(await tracker.update(hand)).length, await failure(() => model.find(hand))];
    """) == [1, "PdmError argument: this model has been freed"]


def test_a_missing_core_is_named_and_can_be_tried_again(page, javascript):
    loading = 'return failure(() => Model.load("model.pdm"));'
    page.route("**/core.wasm", lambda route: route.fulfill(status=404))
    assert javascript(loading).startswith("PdmError runtime: cannot start core.wasm")
    page.unroute("**/core.wasm")
    assert javascript(loading) is None


# A block that is larger than any gap lies just beyond all that is in use.
HEAP_END = """
  const heapEnd = async () => {
    const { core } = await import("./pdmcore/runtime.js");
    const pointer = core._malloc(2 ** 26);
    core._free(pointer);
    return pointer;
  };
"""


def test_neither_work_nor_mistakes_leak(javascript):
    offline = [code for code in MISTAKES if not code.startswith('Model.load("')]
    before, after = javascript(f"""{SETTING}{HEAP_END}
      const frame = yuvFrame(hand, "I420");
      const pinned = {{ 0: truth.slice(0, 2) }};
      const ends = [];
      for (let round = 0; round < 2; round++) {{
        for (let turn = 0; turn < 150; turn++) {{
          const another = await Model.load(bytes);
          const follower = new Tracker(another);
          await another.fit(frame, {{ start: truth, pinned, deadline: 1 }});
          await another.find(hand, {{ candidates: [box] }});
          await follower.start(hand, {{ box }});
          await follower.update(frame, {{ pinned, candidates: [box] }});
          follower.hidden;
          follower.reset();
          follower.free();
          another.free();
          for (const work of Object.values({as_functions(offline)})) await failure(work);
        }}
        ends.push(await heapEnd());
      }}
      return ends;""")
    assert after == before


def test_what_is_forgotten_is_freed_when_it_is_collected(page, javascript):
    start, grown = javascript(f"""{HEAP_END}
      window.heapEnd = heapEnd;
      (await Model.load("model.pdm")).free();
      const start = await heapEnd();
      for (let turn = 0; turn < 5; turn++) {{
        new Tracker(await Model.load("model.pdm"));
        await Picture.from(hand);
      }}
      return [start, await heapEnd()];""")
    assert grown > start
    for _ in range(50):
        page.request_gc()
        if page.evaluate("heapEnd()") == start:
            break
    assert page.evaluate("heapEnd()") == start
