// The views share this state. Each changes it and watches it, and leaves the others' elements alone.

export const state = {
  text: "",
  savedText: null, // what is on disk, or null if nothing readable is
  faults: [],
  plan: null, // the last one that could be made, with the `text` that it is of
  stale: false, // whether the text has become unreadable since
  // One of {kind: "step", id, at}, {kind: "start"}, {kind: "place", name}, {kind: "body", name, corner},
  // or {kind: "wall", index, corner}. A corner of null is the whole patrol or wall.
  selection: null,
  undone: null, // a new object after each undo and redo
  view: "stage", // or "game"
  stage: 0, // the index of the one shown
  time: 0,
  unit: "seconds",
  previewing: false,
  run: { state: "idle", number: 0 },
  runLine: null, // where the step that is playing stands in the text as it is now
  trail: [], // each is {stage, point}, and the point is null where the character was not seen
  rehearsing: false, // between Play and the run
  offline: false,
  tool: "route", // or "place", "body", "wall" or "line-up"
  snap: 1,
  ghost: null, // {point, radius}: what the pointer is placing, drawn ahead of the server's answer
  held: null, // {selection, place, point}: the waypoint, start or place that is being dragged, drawn ahead in the same way
  draft: null, // {points, is_filled, radius}: the same for a wall
  pulled: null, // {lane, at, end}: the same for a press on the timeline
  backdrop: null, // {picture, image, x0, y0, x1, y1}
  readings: [], // the rows of the Game view's values
  showing: null, // the name of the screen that shows, "" if none is met, or null if that cannot be told
  form: null, // "mark" or "screen": the one that is open beside the game
  stands: null, // {stage, point}: where the Game view last saw the character
  pins: [], // the points picked so far to line the backdrop up
};

const watchers = [];

export function watch(keys, react) {
  watchers.push([keys, react]);
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const [keys, react] of watchers) if (keys.some((key) => changed.includes(key))) react();
}

export const isPlaying = () => state.run.state === "playing";
export const isBusy = () => ["playing", "recording"].includes(state.run.state);
