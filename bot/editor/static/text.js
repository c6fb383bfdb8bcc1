// The YAML, in CodeMirror. It follows the page's text and selection, and they follow it.

import {
  acceptCompletion, Annotation, autocompletion, bracketMatching, ChangeSet, defaultKeymap, diffLines, EditorView,
  HighlightStyle, indentLess, indentMore, indentUnit, keymap, lineNumbers, MapMode, moveCompletionSelection,
  openSearchPanel, placeholder, search, searchKeymap, syntaxHighlighting, tags, yaml,
} from "./codemirror.js";
import { complete } from "./completion.js";
import { $, difference } from "./dom.js";
import { redo, type, undo } from "./editing.js";
import { holdAt, offsetIn, stepAround } from "./plan.js";
import { enqueue } from "./queue.js";
import { describe, ofBody, ofStep, same, select } from "./selection.js";
import { isPlaying, state, watch } from "./state.js";
import { faultMarks, lineMarks, setFaults, setLines } from "./text-marks.js";

const DIFF_MS = 200;
const AT_WORK_MS = 3000; // for so long after a key, the text does not scroll away to the line that is playing
const FROM_PAGE = Annotation.define();
const COLOURS = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], class: "key" },
  { tag: [tags.comment, tags.lineComment], class: "comment" },
  { tag: [tags.punctuation, tags.separator, tags.bracket], class: "mark" },
  { tag: [tags.string, tags.labelName], class: "quoted" },
]);

let view;
let shown = ""; // the document, as a string
let changedAt = null;
let touchedAt = -Infinity; // when the person last typed or moved the caret
let since = null; // the changes since `placesSince` was last called
let playingLine = null;

const hasFocus = () => document.activeElement === view.contentDOM;

function positionOf(doc, line, column) {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + offsetIn(text, column);
}

function placeOf(position) {
  const { number, from, text } = view.state.doc.lineAt(position);
  return { line: number, column: [...text.slice(0, position - from)].length + 1 };
}

/** Gives a function that tells where a place in the text as it is now has gone, or null if it has been deleted. */
export function placesSince() {
  const { doc } = view.state;
  since = ChangeSet.empty(doc.length);
  return (line, column) => {
    if (line > doc.lines) return null; // the run is another page's
    const start = column ? positionOf(doc, line, column) : doc.line(line).from + doc.line(line).text.search(/[^\s-]|$/);
    const position = since.mapPos(start, 1, MapMode.TrackAfter);
    return position === null ? null : placeOf(position);
  };
}

function scrollTo(position) {
  const { top, bottom } = view.lineBlockAt(position);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || bottom > scrollTop + clientHeight) view.dispatch({ effects: EditorView.scrollIntoView(position, { y: "center" }) });
}

const scrollToLine = (line) => line && !hasFocus() && scrollTo(positionOf(view.state.doc, line, 1));

export function goTo({ line, column }) {
  view.focus();
  view.dispatch({ selection: { anchor: positionOf(view.state.doc, line, column) }, scrollIntoView: true });
}

export const find = () => openSearchPanel(view);

/** Gives the changes that make one text of another: one for each run of lines that differ, if those are found in time. */
function changesBetween(old, text) {
  const whole = difference(old, text);
  const runs = old.slice(whole.from, whole.to).includes("\n") && diffLines(old, text, { timeout: DIFF_MS });
  if (!runs) return [whole];
  const hunks = [];
  let at = 0;
  for (const { value, added, removed } of runs) {
    if ((added || removed) && hunks.at(-1)?.to !== at) hunks.push({ from: at, to: at, insert: "" });
    if (added) hunks.at(-1).insert += value;
    else at += value.length;
    if (removed) hunks.at(-1).to = at;
  }
  return hunks.map(({ from, to, insert }) => {
    const inner = difference(old.slice(from, to), insert);
    return { ...inner, from: from + inner.from, to: from + inner.to };
  });
}

/** Only what differs is replaced, so that the caret and the scroll stay where they are. */
function showText() {
  if (shown === state.text) return;
  const changes = changesBetween(shown, state.text);
  [shown, changedAt] = [state.text, changes[0].from + changes[0].insert.length];
  view.dispatch({ changes, annotations: FROM_PAGE.of(true) });
}

/** An undo that changed only a stage file leaves the text as it is. */
function showUndone() {
  if (changedAt === null) return;
  const anchor = Math.min(changedAt, view.state.doc.length);
  changedAt = null;
  if (hasFocus()) view.dispatch({ selection: { anchor } });
  scrollTo(anchor);
}

function showLines() {
  const line = isPlaying() ? state.runLine : state.previewing ? holdAt(state.plan, state.time)?.step?.line : null;
  const lines = { chosen: describe()?.line ?? null, now: line ?? null };
  const marked = view.state.field(lineMarks).lines;
  if (marked.chosen !== lines.chosen || marked.now !== lines.now) view.dispatch({ effects: setLines.of(lines) });
  const isAtWork = hasFocus() && performance.now() - touchedAt < AT_WORK_MS;
  if (lines.now === playingLine || isAtWork) return;
  playingLine = lines.now;
  if (playingLine) scrollTo(positionOf(view.state.doc, playingLine, 1));
}

/** While the text has the keys, what the caret is in is selected. */
export function followCaret() {
  if (!hasFocus() || state.stale || state.plan?.text !== state.text) return;
  const { line, column } = placeOf(view.state.selection.main.head);
  const { plan, stage } = state;
  const body = plan.bodies.find((each) => each.line === line);
  const index = plan.stages[stage].walls.findIndex((each) => each.line === line);
  const selection = ofStep(stepAround(plan, view.state.doc, line, column))
    ?? (body ? ofBody(body) : index >= 0 ? { kind: "wall", index, corner: null } : null);
  if (!same(selection, state.selection)) select(selection);
}

// CodeMirror takes no change while it reports one, so the page hears of it just afterwards.
function onUpdate(update) {
  if (update.transactions.some((each) => ["input", "delete", "select"].some((kind) => each.isUserEvent(kind)))) touchedAt = performance.now();
  if (update.docChanged && since) since = since.compose(update.changes);
  if (update.docChanged && !update.transactions.some((each) => each.annotation(FROM_PAGE))) {
    queueMicrotask(() => type((shown = view.state.doc.toString())));
  } else if (update.selectionSet || (update.focusChanged && hasFocus())) enqueue(followCaret);
}

/** The browser's own Undo and Redo, from its menus, go to the page's history too. */
function onInput(event) {
  const act = { historyUndo: undo, historyRedo: redo }[event.inputType];
  act?.();
  return Boolean(act);
}

/** No offer is chosen at first, so that Enter still ends the line. Tab then takes the first. */
const takeCompletion = (editor) => acceptCompletion(editor) || (moveCompletionSelection(true)(editor) && acceptCompletion(editor));

/** A new line is most often the next step, so it keeps the indent. After a key with no value it goes under that key. */
function newLine(editor) {
  const { from } = editor.state.selection.main;
  const before = editor.state.sliceDoc(editor.state.doc.lineAt(from).from, from);
  const indent = /:\s*$/.test(before) ? `${before.match(/^[\s-]*/)[0].replaceAll("-", " ")}  ` : before.match(/^\s*/)[0];
  editor.dispatch(editor.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
  return true;
}

export function startText() {
  const keys = defaultKeymap.filter(({ key }) => !["Mod-Enter", "Escape"].includes(key)); // those are the page's
  view = new EditorView({
    doc: (shown = state.text),
    parent: $("text"),
    extensions: [
      lineNumbers(),
      yaml(),
      syntaxHighlighting(COLOURS),
      bracketMatching(),
      search({ top: true }),
      indentUnit.of("  "),
      autocompletion({ override: [complete], icons: false, selectOnOpen: false, interactionDelay: 0 }),
      keymap.of([
        { key: "Tab", run: (editor) => takeCompletion(editor) || indentMore(editor), shift: indentLess },
        { key: "Enter", run: newLine, shift: newLine },
        ...searchKeymap,
        ...keys,
      ]),
      placeholder("Type YAML here, or click the stage."),
      faultMarks,
      lineMarks,
      EditorView.contentAttributes.of({ "aria-label": "The sequence as YAML" }),
      EditorView.updateListener.of(onUpdate),
      EditorView.domEventHandlers({ beforeinput: onInput }),
    ],
  });
  const showFaults = () => view.dispatch({ effects: setFaults.of(state.faults) });
  watch(["rehearsing", "previewing"], () => (state.rehearsing || state.previewing) && (touchedAt = -Infinity));
  watch(["text"], showText);
  watch(["faults"], showFaults);
  watch(["plan"], () => enqueue(followCaret));
  watch(["plan", "selection", "time", "previewing", "run", "runLine"], showLines);
  watch(["selection"], () => scrollToLine(describe()?.line));
  watch(["undone"], showUndone);
  showFaults();
  // The list of faults and the report take their room from the text, and must not hide the line being typed.
  new ResizeObserver(() => hasFocus() && !isPlaying() && view.dispatch({ scrollIntoView: true })).observe($("text"));
}
