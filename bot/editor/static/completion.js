// Completion: the keys and the words that the file's JSON Schema allows at the caret.
// Half-typed YAML does not parse, so the way there is read from indents and open brackets.

import { request } from "./api.js";
import { state } from "./state.js";

const ITEM = Symbol("an item of a list");
const CONDITIONS = ["if", "unless", "until", "when"];
const TOKEN = /"[^"]*"|'[^']*'|(?<=^|\s)#.*|[[\]{},]|-(?=\s|$)|([^\s[\]{},:#"'][^[\]{},:#]*?)\s*:(?=\s|$)/g;

let schema;

/** Each level is {name, column, keys}: a key or ITEM, or with `bracket` an open one. `keys` are those beside it. */
function readLine(levels, line) {
  const inBrackets = () => levels.some((level) => level.bracket);
  function enter(name, column) {
    let keys = levels.at(-1)?.bracket ? levels.at(-1).keys : [];
    // A list may stand at the indent of its own key.
    const isOver = (level) => level.column > column || (level.column === column && (name !== ITEM || level.name === ITEM));
    while (!inBrackets() && levels.length && isOver(levels.at(-1))) {
      const level = levels.pop();
      keys = level.column === column && name !== ITEM ? level.keys : [];
    }
    if (typeof name === "string") keys.push(name);
    levels.push({ name, column, keys });
  }
  for (const { 0: token, 1: key, index } of line.matchAll(TOKEN)) {
    const open = levels.findLastIndex((level) => level.bracket);
    if (key) enter(key.toLowerCase(), index);
    else if (token === "-" && !inBrackets() && !line.slice(0, index).replaceAll("-", "").trim()) enter(ITEM, index);
    else if ("[{".includes(token)) levels.push({ name: token === "[" ? ITEM : null, bracket: true, keys: [] });
    else if (open >= 0 && "]},".includes(token)) levels.length = open + (token === ",");
    else if (token.startsWith("#")) return { enter, isComment: true };
  }
  return { enter, inBrackets: inBrackets() };
}

/** Gives the levels above a place, the key whose value it is, or else the keys beside it. It is null in a comment. */
function wayTo(doc, position) {
  const { number, from, text } = doc.lineAt(position);
  let first = number;
  while (first > 1 && !/^[^\s#\]}-]/.test(doc.line(first).text)) first--;
  const [levels, typed] = [[], text.slice(0, position - from)];
  for (const line of doc.iterLines(first, number)) readLine(levels, line);
  const { enter, isComment, inBrackets } = readLine(levels, typed);
  if (isComment) return null;
  if (!inBrackets && !typed.trim()) enter(null, typed.length);
  const last = levels.at(-1);
  const key = typeof last?.name === "string" && last.name;
  return { levels, key, beside: key ? [] : (last?.keys ?? []) };
}

/** Gives the plain schemas that one stands for. */
function choices(node, seen = new Set()) {
  if (!node || typeof node !== "object" || seen.has(node)) return [];
  seen.add(node);
  const inner = [...(node.anyOf ?? []), ...(node.allOf ?? []), node.$ref && schema.definitions[node.$ref.split("/").pop()]];
  return [node, ...inner.flatMap((each) => choices(each, seen))];
}

/** Of several kinds of mapping, only those count that take all the keys that are there. */
function fitting(nodes, keys) {
  const kept = nodes.filter(({ properties }) => properties && keys.every((key) => key in properties));
  return kept.length && keys.length ? kept : nodes;
}

function schemasAt(levels) {
  let nodes = choices(state.plan?.is_stage ? schema.definitions.stage : schema);
  for (const { name, keys } of levels.filter((level) => level.name)) {
    const inner = (node) => (name === ITEM ? node.items : (node.properties?.[name] ?? node.additionalProperties));
    nodes = fitting(nodes, name === ITEM ? [] : keys).flatMap((node) => choices(inner(node)));
  }
  return nodes;
}

/** Gives the file's own names that can stand in a key's value. */
function namesFor(key, levels) {
  const { stages = [], ...names } = state.plan ?? {};
  const [bodies, routines, screens, values, variables] = ["body", "routine", "screen", "value", "variable"].map((kind) => names[`${kind}_names`] ?? []);
  if (CONDITIONS.includes(key)) return values;
  const places = stages.flatMap((stage) => Object.keys(stage.places));
  const byKey = { to: [...places, ...bodies], warp: places, start: places, with: bodies, restore: bodies, do: routines, reach: screens, add: variables, menu: names.menu_names };
  const holder = levels.findLast(({ name }) => typeof name === "string" && name !== key)?.name;
  return byKey[key] ?? (key && holder === "set" ? values : []);
}

function optionsAt({ levels, beside, key }) {
  const nodes = schemasAt(levels);
  const isInMapping = levels.at(-1)?.name === null || !levels.length;
  const words = isInMapping ? [] : [...nodes.flatMap((node) => node.enum ?? []), ...namesFor(key, levels)];
  const offered = new Map(words.map((word) => [String(word), { label: String(word) }]));
  const isOfVariables = !key && ["set", "add"].includes(levels.findLast(({ name }) => name)?.name);
  for (const label of isOfVariables ? (state.plan?.variable_names ?? []) : []) offered.set(label, { label, isKey: true });
  for (const { properties = {}, required = [] } of key ? [] : fitting(nodes, beside)) {
    for (const [label, { description: info }] of Object.entries(properties)) {
      const isOwn = required.includes(label); // `hold` is a step of its own, and also a key of a walk
      if (!beside.includes(label) && (isOwn || !offered.has(label))) offered.set(label, { label, info, isKey: true, boost: +isOwn });
    }
  }
  return [...offered.values()];
}

/** An offer takes the place of the whole word that the caret is in, and a key gets its colon unless it has one. */
function take(view, { label, isKey }, from, to) {
  const [rest, colon] = view.state.sliceDoc(to, view.state.doc.lineAt(to).to).match(/^[\p{L}\p{N}_]*(\s*: ?)?/u);
  const insert = label + (isKey ? (colon ?? ": ") : "");
  const end = to + rest.length - (isKey ? 0 : (colon?.length ?? 0));
  view.dispatch({ changes: { from, to: end, insert }, selection: { anchor: from + insert.length }, userEvent: "input.complete" });
}

export async function complete(context) {
  const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_-]*/u);
  const from = word?.from ?? context.pos;
  const isAfterDollar = /\$[({]?$/.test(context.state.sliceDoc(Math.max(0, from - 2), from));
  if (!word && !context.explicit && !isAfterDollar) return null;
  schema ??= await request("schema").catch(() => undefined);
  const way = schema && wayTo(context.state.doc, from);
  if (!way) return null;
  const options = isAfterDollar ? (state.plan?.value_names ?? []).map((label) => ({ label })) : optionsAt(way);
  return { from, options: options.map((option) => ({ ...option, apply: take })), validFor: /^[\p{L}\p{N}_-]*$/u };
}
