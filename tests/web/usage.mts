// `make lint-web` checks this against the type declarations.

import { Model, PdmError, Picture, type Track, Tracker } from "../../web/module/pdmcore.js";

export async function use(image: ImageData, frame: VideoFrame): Promise<Track[]> {
  const model = await Model.load(new URL("hand.pdm", import.meta.url));
  const fit = await model.fit(image, { box: [0, 0, 9, 9], pinned: { 3: [4, 5] }, deadline: 1e-3 });
  await model.fit(await Picture.from(frame, { colour: false }), { start: fit.points });
  console.log(model.hasDepth, fit.depth?.[0], fit.attributes[model.attributeNames[0]]);
  // @ts-expect-error: the model may have no depth
  console.log(fit.depth[0]);
  // @ts-expect-error: a fit needs a box or a start
  await model.fit(image, {});
  // @ts-expect-error: and not both
  await model.fit(image, { box: [0, 0, 9, 9], start: fit.points });
  // @ts-expect-error: there is no such option
  await model.find(image, { max_objects: 2 });
  try {
    return await new Tracker(model, { maxObjects: 2 }).update(frame, { wholeSearch: true });
  } catch (error) {
    if (error instanceof PdmError && error.code === "busy") return [];
    throw error;
  }
}
