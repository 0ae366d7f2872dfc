// Puts the page together. editor/ui/page.py calls `mount` and `configure`.
import { defaultKeymap, history, historyKeymap, indentWithTab, undo } from "@codemirror/commands";
import { EditorView, drawSelection, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { element } from "./dom.js";
import { drawing } from "./drawing.js";
import { accept, fills, nextAlternative, reject } from "./fills.js";
import { gapState, insertGap, toggleMask } from "./gaps.js";
import { Header } from "./header.js";
import { SAMPLE_CHARACTERS, highlightAs, highlighting } from "./languages.js";
import { Runner } from "./runner.js";
import { MOD, Toolbar } from "./toolbar.js";
import "./editor.css";

const DETECT_AFTER_MILLISECONDS = 250;
const HINT = `Select text and press ${MOD}+E to mask it, or type [[gap]]. ${MOD}+Enter fills.`;

let settings = {};

export function configure(steps, temperatureText, seed) {
  const text = temperatureText?.trim();
  // What is not a number goes as it is, for the server to explain.
  const temperature = text ? (Number.isFinite(Number(text)) ? Number(text) : text) : undefined;
  settings = { steps, temperature, seed: seed ?? 0 };
}

export function mount(root, { model_label: modelLabel, seed }, detectLanguage) {
  settings = { seed };
  let detected = "prose";
  let detectTimer;
  let retries = 0;

  const header = new Header(modelLabel);
  const message = element("div", { class: "lacuna-message", role: "status" }, HINT);

  function say(text, tone = "") {
    message.textContent = text;
    message.dataset.tone = tone;
    toolbar.update(view.state, runner.running);
    if (tone === "error") header.watchUntilReady();
  }

  function fill(attempt) {
    retries = attempt;
    if (runner.running) return;
    runner.fill({ ...settings, seed: settings.seed + retries, language: toolbar.language.value || undefined });
  }

  async function detect() {
    // The colours keep their language if the server is away.
    detected = (await detectLanguage(view.state.sliceDoc(0, SAMPLE_CHARACTERS)).catch(() => null)) ?? detected;
    toolbar.showDetected(detected);
    actions.highlight();
  }

  const actions = {
    mask: () => toggleMask(view, toolbar.shape.value || undefined),
    gap: () => insertGap(view, toolbar.shape.value),
    fill: () => fill(0),
    retry: () => fill(retries + 1),
    stop: () => runner.stop(),
    accept: () => accept(view),
    reject: () => reject(view),
    undo: () => undo(view),
    highlight: () => highlightAs(view, toolbar.language.value || detected),
  };
  const thenFocus = (action) => () => {
    action();
    view.focus();
  };
  const toolbar = new Toolbar(Object.fromEntries(Object.entries(actions).map(([name, run]) => [name, thenFocus(run)])));

  function onUpdate({ state, docChanged }) {
    toolbar.update(state, runner.running);
    if (!docChanged) return;
    if (message.dataset.tone === "error") say(HINT);
    clearTimeout(detectTimer);
    detectTimer = setTimeout(detect, DETECT_AFTER_MILLISECONDS);
  }

  const always = (action) => () => {
    action();
    return true;
  };
  const view = new EditorView({
    extensions: [
      keymap.of([
        { key: "Mod-e", run: always(actions.mask) },
        { key: "Mod-Enter", run: always(() => actions.accept() || actions.fill()) },
        { key: "Escape", run: () => actions.stop() || actions.reject() },
        { key: "Alt-]", run: (target) => nextAlternative(target) },
        indentWithTab,
        ...historyKeymap,
        ...defaultKeymap,
      ]),
      history(),
      lineNumbers(),
      drawSelection(),
      placeholder("Paste your code or prose here."),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Document" }),
      EditorView.updateListener.of(onUpdate),
      highlighting,
      gapState,
      fills,
      drawing,
    ],
  });
  const runner = new Runner(view, say);

  root.append(header.dom, toolbar.dom, view.dom, message);
  toolbar.update(view.state, false);
  header.watchUntilReady();
  view.focus();
  // The text lives only in this page.
  addEventListener("beforeunload", (event) => view.state.doc.length && event.preventDefault());
}
