// Writes ../static/codemirror.js, and beside it the licence of each package that went into it.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["parts.js"],
  outfile: "../static/codemirror.js",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  banner: { js: "// CodeMirror 6, by Marijn Haverbeke and others, and jsdiff, by Kevin Decker: see codemirror-LICENSE.txt. Made by `python tasks.py bundle`." },
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync("../static/codemirror-LICENSE.txt", licences.join(`\n${"-".repeat(80)}\n\n`));
