// Builds bundle/ from src/. The bundle is committed, so that users need no Node.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

// A script of the sandbox, built alone and imported as text.
const embedded = {
  name: "embedded",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^embedded:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "embedded" }));
    onLoad({ filter: /./, namespace: "embedded" }, async ({ path }) => {
      const options = {
        entryPoints: [`src/sandbox/${path}.ts`],
        bundle: true,
        minify: true,
        format: "esm",
        write: false,
      };
      return { contents: (await build(options)).outputFiles[0].text, loader: "text" };
    });
  },
};

await build({
  entryPoints: ["src/sandbox/node-runner.ts"],
  outfile: "bundle/node-runner.cjs",
  bundle: true,
  minify: true,
  platform: "node",
});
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
  plugins: [embedded],
  metafile: true,
});
copyFileSync("src/icon.svg", "bundle/icon.svg");

const folderOf = (input) => input.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
const folders = [...new Set(Object.keys(metafile.inputs).map(folderOf))].filter(Boolean).sort();
const notices = folders.map(
  (folder) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`,
);
writeFileSync("bundle/LICENSES.txt", notices.join("\n----\n\n"));
