// Builds bundle/ from src/. The bundle is committed, so that users need no Node.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: { editor: "src/main.ts" },
  outdir: "bundle",
  bundle: true,
  minify: true,
  // Gradio's `head` drops type="module".
  format: "iife",
  globalName: "Lacuna",
  loader: { ".html": "text" },
  target: "es2022",
  metafile: true,
});
copyFileSync("src/icon.svg", "bundle/icon.svg");

const folderOf = (input) => input.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
const folders = [...new Set(Object.keys(metafile.inputs).map(folderOf))].filter(Boolean).sort();
const notices = folders.map(
  (folder) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`,
);
writeFileSync("bundle/LICENSES.txt", notices.join("\n----\n\n"));
