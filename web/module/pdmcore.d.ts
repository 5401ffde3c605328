// The browser module's reference. Lengths are in pixels, times in seconds and angles in radians,
// clockwise. Pixel centres lie on whole numbers, from 0, with y down: on a canvas, add a half.

/** Whatever has pixels. Points are given in it as it is shown, after any turn or stretch. */
export type PictureSource =
  | Picture
  | ImageData
  | VideoFrame
  | HTMLVideoElement
  | HTMLImageElement
  | HTMLCanvasElement
  | OffscreenCanvas
  | ImageBitmap;

export type Box = readonly [left: number, top: number, right: number, bottom: number];

/** From a point's index to its place. The fit passes through these, and the other points follow. */
export type Pins =
  | Readonly<Record<number, readonly [x: number, y: number]>>
  | ReadonlyMap<number, readonly [x: number, y: number]>;

/** A box roughly round the landmarks, or `[x0, y0, x1, y1, ...]` with NaN for what is not known. */
export type Start = { box: Box; start?: never } | { start: ArrayLike<number>; box?: never };

export interface Fit {
  /** "lost": an object is unlikely to be there. "deadline": time ran out. */
  status: "ok" | "lost" | "deadline";
  /** The chance that the fit is right, from 0 to 1. */
  confidence: number;
  /** `[x0, y0, x1, y1, ...]`. Finite, whatever the status. */
  points: Float32Array;
  /** The expected error of each point. */
  uncertainty: Float32Array;
  /** The chance that each point is in view. */
  visibility: Float32Array;
  /** Each point's distance behind the points' mean, or null if the model has no depth. */
  depth: Float32Array | null;
  /** The value of each attribute that the model learned. For labels of 0 and 1, a chance. */
  attributes: Record<string, number>;
  /** The shape model's parameters. The points may lie a little off its instance. */
  parameters: Float32Array;
  /** Takes the shape into the picture: negate x if mirrored, scale and turn, then shift. */
  pose: { scale: number; angle: number; x: number; y: number; mirrored: boolean };
}

/** One object in one frame. Its `points` are smoothed. */
export interface Track extends Fit {
  /** The same for as long as the object is followed, and across short losses. */
  id: number;
  /** As fitted in this frame. */
  rawPoints: Float32Array;
}

export interface FitOptions {
  pinned?: Pins;
  /** With a box: the object's turn, if it is known. */
  angle?: number;
  /** With a box: try every rotation, not just those seen in training. */
  rotate?: boolean;
  /** The time allowed once the pixels have been read. */
  deadline?: number;
}

export interface SearchOptions {
  /** Up to 64. By default 16 for `find`, and 1 for a tracker. */
  maxObjects?: number;
  /** Search every rotation, not just those seen in training. */
  rotate?: boolean;
  /** The longer side of the smallest object. By default a tenth of the picture's shorter side. */
  minSize?: number;
  /** The confidence that a find needs; 0 gives the best guesses, however poor. */
  minConfidence?: number;
}

export interface FindOptions extends SearchOptions {
  /** Boxes from a detector of your own, to try in place of a search. */
  candidates?: readonly Box[];
  /** The time allowed once the pixels have been read. Large objects are looked for first. */
  deadline?: number;
}

export interface TrackerOptions extends SearchOptions {
  /** In place of `maxObjects`: exactly so many are there. They are always given, with fixed ids. */
  objects?: number;
  /** 0 is off, and larger values trade lag for steadiness. By default 1. */
  smoothing?: number;
  /** How long a lost object keeps its id. By default 3. */
  memory?: number;
  /** If false, objects come only from `start` and `candidates`. */
  search?: boolean;
  /** As in `Picture.from`. It is on by default for every model, since colour keeps ids apart. */
  colour?: boolean;
}

export interface FrameOptions {
  /** By default the video frame's timestamp, or else a thirtieth of a second after the last. */
  time?: number;
  /** These apply to the object that lies nearest to them. */
  pinned?: Pins;
  /** The time allowed once the pixels have been read. A search goes on in the next frame. */
  deadline?: number;
  /** Boxes from a detector of your own. They are tried only if `wantsCandidates`. */
  candidates?: readonly Box[];
  /** Search all of this frame, however long that takes: for recordings and stills. */
  wholeSearch?: boolean;
}

/** A trained model. */
export class Model {
  private constructor();
  /** Reads a .pdm file from an address, from a File or Blob, or from its bytes. */
  static load(source: string | URL | Blob | ArrayBuffer | ArrayBufferView): Promise<Model>;

  readonly kind: "cascade" | "network" | "asm" | "aam";
  readonly pointCount: number;
  readonly pointNames: string[] | null;
  /** The indices of the points along each curve; `closed` joins its two ends. */
  readonly contours: { points: number[]; closed: boolean }[];
  /** Whether `find` and a tracker can look for objects by themselves. */
  readonly hasDetector: boolean;
  /** Whether it reads colour. If not, a YUV frame is read by its grey plane. */
  readonly usesColour: boolean;
  /** Whether its fits have a `depth`. */
  readonly hasDepth: boolean;
  /** The keys of its fits' `attributes`. */
  readonly attributeNames: readonly string[];

  /** Finds the landmarks of one object. */
  fit(picture: PictureSource, options: Start & FitOptions): Promise<Fit>;
  /** Finds and fits objects, best first. `truncated` says that a limit may have left some out. */
  find(picture: PictureSource, options?: FindOptions): Promise<Fit[] & { truncated: boolean }>;
  /** Frees its memory now, and not when it is collected. Its trackers go on working. */
  free(): void;
}

/** Finds objects, holds them from frame to frame, and finds them again when they are lost. */
export class Tracker {
  constructor(model: Model, options?: TrackerOptions);

  /** The tracks lost lately, whose ids are still kept, as they were last seen. */
  readonly hidden: Track[];
  /** Whether a search is under way, so that an object may be in view and not yet found. */
  readonly searching: boolean;
  /** Whether the next frame would try `candidates`: there is room, or a track is doubtful. */
  readonly wantsCandidates: boolean;

  /** Begins a track, or gives null if there is no object there. */
  start(frame: PictureSource, options: Start & { deadline?: number }): Promise<Track | null>;
  /** Gives the objects held in the next frame, in order of id. Await each call before the next. */
  update(frame: PictureSource, options?: FrameOptions): Promise<Track[]>;
  /** Forgets every object, for another video. Ids begin again at 0. */
  reset(): void;
  /** Frees its memory now, and not when it is collected. */
  free(): void;
}

/** A copy of some pixels, where models can read them. It saves a copy in each further call. */
export class Picture {
  private constructor();
  /** With `colour: false`, a YUV frame is read by its grey plane alone. */
  static from(
    source: Exclude<PictureSource, Picture>,
    options?: { colour?: boolean },
  ): Promise<Picture>;

  readonly width: number;
  readonly height: number;
  /** A video frame's timestamp. */
  readonly time: number | undefined;

  /** Frees its memory now. The collector cannot tell how large a picture is, so do call this. */
  free(): void;
}

/** The one error that the module throws on purpose. Losing an object is a status instead. */
export class PdmError extends Error {
  private constructor();
  /** "file" could not be read, "model" is damaged or too new, and "runtime" could not start. */
  readonly code: "argument" | "file" | "model" | "memory" | "busy" | "runtime";
}
