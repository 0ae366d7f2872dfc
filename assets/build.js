// Builds bundle/ from src/. The bundle is committed, so that users need no Node.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const jestHelpers = "./src/sandbox/jest-helpers.ts";
const sandbox = {
  bundle: true,
  minify: true,
  metafile: true,
  alias: { "jest-util": jestHelpers, "jest-message-util": jestHelpers },
};
const inputs = [];

// A script of the sandbox, built alone and imported as text.
const embedded = {
  name: "embedded",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^embedded:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "embedded" }));
    onLoad({ filter: /./, namespace: "embedded" }, async ({ path }) => {
      const { outputFiles, metafile } = await build({
        ...sandbox,
        entryPoints: [`src/sandbox/${path}.ts`],
        inject: ["src/sandbox/browser-process.ts"],
        define: { global: "globalThis" },
        format: "esm",
        write: false,
      });
      inputs.push(...Object.keys(metafile.inputs));
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

const runner = await build({
  ...sandbox,
  entryPoints: ["src/sandbox/node-runner.ts"],
  outfile: "bundle/node-runner.cjs",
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

inputs.push(...Object.keys({ ...runner.metafile.inputs, ...metafile.inputs }));
const folders = inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
function noticeOf(folder) {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${licence}`, "utf8").trim()}\n`;
}
const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
writeFileSync("bundle/LICENSES.txt", notices.join("\n----\n\n"));
