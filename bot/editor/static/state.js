// What the views share. They never call each other: each changes the state and watches it.

export const state = {
  text: "",
  savedText: "",
  faults: [],
  plan: null, // the last one that could be made
  stale: false, // whether the text has become unreadable since
  selection: null, // {kind: "step", id, at}, {kind: "start"}, {kind: "place", name} or {kind: "body", name, corner}
  stage: 0, // the index of the one shown
  time: 0,
  unit: "seconds",
  previewing: false,
  run: { state: "idle" },
  rehearsing: false, // between Play and the run
  offline: false,
  tool: "route", // or "body", or "line-up"
  snap: 1,
  dragging: false,
  ghost: null, // {point, radius}: what the pointer is placing, drawn ahead of the server's answer
  backdrop: null, // {picture, image, x0, y0, x1, y1}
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
