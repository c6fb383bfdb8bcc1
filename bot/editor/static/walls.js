// Drawing, moving and reshaping walls, and trails with them. A wall may be in a stage file, so it is changed only when the pointer lets go.

import { shownStage, toScreen } from "./camera.js";
import { distance, tidy } from "./dom.js";
import { edit } from "./editing.js";
import { describe, select, selectInTurn } from "./selection.js";
import { applyToStage } from "./stage-files.js";
import { state, update } from "./state.js";

const FEWEST = { box: 4, line: 2, polygon: 3, trail: 2 };
const CLOSE = 8; // pixels

const boxOf = ([x0, y0], [x1, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
const written = (kind, points) => (kind === "box" ? [points[0], points[2]] : points);

/** Gives the wall's edges, each as its two ends. */
export function edgesOf({ points, is_filled }) {
  return points.slice(0, is_filled ? undefined : -1).map((point, index) => [point, points[(index + 1) % points.length]]);
}

/** A drag from one of these adds a corner after the one with its index. */
export function middlesOf(wall) {
  return wall.kind === "box" ? [] : edgesOf(wall).map(([[x0, y0], [x1, y1]]) => [(x0 + x1) / 2, (y0 + y1) / 2]);
}

/** Gives a change for `edit`. `then` gives what to select afterwards. */
const wallChange = (wall, then) => async (gesture) => {
  await applyToStage("wall", { edit: wall }, gesture);
  if (then) select(then());
};

export function wallEdit(selection, change, then) {
  const { kind, points } = describe(selection).wall;
  const wall = { ...change, kind, index: selection.index, was: written(kind, points) };
  if (change.op === "move") wall.points = written(kind, change.points);
  return wallChange(wall, then);
}

/** Gives all the corners once the selected one is at `to`. With none selected, the first takes the others along. */
export function movedWall(selection, to) {
  const { kind, points } = describe(selection).wall;
  const { corner } = selection;
  if (corner === null) return points.map((point) => point.map((value, axis) => tidy(value + to[axis] - points[0][axis])));
  if (kind !== "box") return points.with(corner, to);
  const [first, second] = written(kind, points).map((point) => [...point]);
  [first, second, second, first][corner][0] = to[0];
  [first, first, second, second][corner][1] = to[1];
  return boxOf(first, second);
}

/** With a corner selected, only that goes, unless the wall needs it. */
export function withoutWall(selection) {
  const { kind, points } = describe(selection).wall;
  const { corner } = selection;
  if (corner === null) return wallEdit(selection, { op: "delete" }, () => null);
  if (points.length <= FEWEST[kind]) throw new Error(`A ${kind} needs this corner. To delete all of it, click its edge.`);
  return wallEdit(selection, { op: "delete-corner", corner }, () => ({ ...selection, corner: null }));
}

/** Gives the gesture that drags a wall, a corner, or with `middle` a new corner. `pulled` gives a point's new place. */
export function pullWall(selection, middle, pulled) {
  const { wall, point } = describe(selection);
  const isNew = middle !== undefined;
  const toOf = (at, event) => pulled(isNew ? middlesOf(wall)[middle] : point, at, event);
  const cornersWith = (to) => (isNew ? wall.points.toSpliced(middle + 1, 0, to) : movedWall(selection, to));
  return {
    drag: (at, event) => describe(selection) && update({ draft: { ...wall, points: cornersWith(toOf(at, event)) } }),
    drop(at, event) {
      const to = toOf(at, event);
      const added = () => ({ ...selection, corner: middle + 1 });
      edit(() => describe()?.wall && (isNew
        ? wallEdit(selection, { op: "add-corner", corner: middle, points: [to] }, added)
        : wallEdit(selection, { op: "move", points: cornersWith(to) })));
    },
  };
}

function addWall(kind, points) {
  const newest = () => ({ kind: "wall", index: shownStage().walls.findLastIndex((wall) => wall.kind !== "trail"), corner: null });
  update({ draft: null });
  edit(() => wallChange({ op: "add", kind, points }, newest));
}

/** The wall before it is deselected, so that no key that is meant for the new one can change it. */
function showCorners(clicked) {
  update({ draft: clicked.length ? { points: clicked, radius: 0, clicked } : null });
  selectInTurn(null);
}

export const dropLastCorner = () => showCorners(state.draft.clicked.slice(0, -1));

/** Ends the line that is being clicked out. Gives whether there was one. */
export function finishLine() {
  const points = state.draft?.clicked;
  if (points?.length > 1) addWall("line", points);
  return Boolean(points);
}

/** Gives the corner of a wall that is under the pointer, so that a new wall can meet it exactly, on the grid or off it. */
export const cornerAt = (at) => shownStage()?.walls.flatMap(({ points }) => points).find((point) => distance(at, toScreen(point)) < CLOSE);

/** Gives the Wall tool's gesture: a drag makes a box, and clicks make a line, or a polygon if they come round. */
export function drawWall(point, snappedAt) {
  const clicked = state.draft?.clicked ?? [];
  function click(at) {
    const isAt = (other) => distance(at, toScreen(other)) < CLOSE || String(other) === String(point);
    if (clicked.length > 2 && isAt(clicked[0])) addWall("polygon", clicked);
    else if (clicked.length && isAt(clicked.at(-1))) finishLine();
    else showCorners([...clicked, point]);
  }
  if (clicked.length) return { click, drop: click, echoes: true };
  return {
    click,
    drag: (at, event) => update({ draft: { points: boxOf(point, snappedAt(at, event)), is_filled: true, radius: 0 } }),
    drop: (at, event) => String(point) !== String(snappedAt(at, event)) && addWall("box", [point, snappedAt(at, event)]),
  };
}
