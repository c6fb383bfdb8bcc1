// The page uses these parts of CodeMirror and of jsdiff, and the bundle has only what they need.

export { acceptCompletion, autocompletion, moveCompletionSelection } from "@codemirror/autocomplete";
export { defaultKeymap, indentLess, indentMore } from "@codemirror/commands";
export { yaml } from "@codemirror/lang-yaml";
export { bracketMatching, HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { closeSearchPanel, openSearchPanel, search, searchKeymap } from "@codemirror/search";
export { Annotation, ChangeSet, MapMode, RangeSet, StateEffect, StateField } from "@codemirror/state";
export {
  Decoration, EditorView, GutterMarker, gutterLineClass, keymap, lineNumbers, placeholder, WidgetType,
} from "@codemirror/view";
export { tags } from "@lezer/highlight";
export { diffLines } from "diff";
