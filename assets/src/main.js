// Puts the page together. editor/ui/page.py calls `mount` and `configure`.
import { defaultKeymap, history, historyKeymap, indentWithTab, undo } from "@codemirror/commands";
import { EditorView, drawSelection, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { ask } from "./client.js";
import { Comparison } from "./compare.js";
import { element } from "./dom.js";
import { Draft } from "./draft.js";
import { drawing, retryHandler } from "./drawing.js";
import { exportReplay } from "./export.js";
import { Files, origin, originState, replaceDocument } from "./files.js";
import { gapState, gapsOf, insertGap, masksOf, toggleMask } from "./gaps.js";
import { Header } from "./header.js";
import { clearHeat, heat } from "./heat.js";
import { Inspector } from "./inspector.js";
import { InstructionBox } from "./instruction.js";
import { SAMPLE_CHARACTERS, extensionOf, highlightAs, highlighting } from "./languages.js";
import { accept, nearestProposal, overlay, proposalsOf, reject, turn } from "./overlay.js";
import { Runner } from "./runner.js";
import { chosenEncoding, configure, fieldsFor } from "./settings.js";
import { MOD, listenForShortcuts, shortcutSheet } from "./shortcuts.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import "./editor.css";

export { configure };

const DETECT_AFTER_MILLISECONDS = 250;
const TAB_LEAVES_FOR_MILLISECONDS = 2000;
const HINT = `Select text and press ${MOD}+E to mask it, or type [[gap]]. ${MOD}+Enter fills.`;

export function mount(root, { models, hardware, seed }) {
  configure({ seed });
  let detected = "prose";
  let detectTimer;

  const view = new EditorView({
    extensions: [
      keymap.of([indentWithTab, ...historyKeymap, ...defaultKeymap]),
      history(),
      lineNumbers(),
      drawSelection(),
      placeholder("Paste your code or prose here, or drop a file."),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Document" }),
      EditorView.updateListener.of(onUpdate),
      retryHandler.of((id) => runner.retry(id)),
      [highlighting, gapState, originState, overlay, heat, drawing],
    ],
  });
  const message = element("div", { class: "lacuna-message", role: "status" }, HINT);
  const runner = new Runner(view, requestFields, say, onRunChange);
  const files = new Files(view, say, () => `draft.${extensionOf(language())}`, chosenEncoding);
  const inspector = new Inspector(view, runner, say);
  const comparison = new Comparison(say);
  const sheet = shortcutSheet();

  const onNearest = (act) => () => {
    const proposal = nearestProposal(view.state);
    if (proposal) act(proposal.id);
  };
  const actions = {
    ...Object.fromEntries(
      ["fill", "fix", "docstrings", "proofread", "rewrite"].map((job) => [job, () => runner.start(job)]),
    ),
    mask: () => toggleMask(view, toolbar.shape.value || undefined),
    gap: () => insertGap(view, toolbar.shape.value),
    instruct: () => (instruction.input.focus(), instruction.input.select(), true),
    stop: () => runner.stop(),
    accept: () => accept(view),
    reject: () => reject(view),
    retry: () => runner.retryAll(),
    reserve: () => runner.offerReserve(),
    undo: () => undo(view),
    fillOrAccept: () => accept(view) || runner.start("fill"),
    cancel: () => runner.stop() || timeline.leave() || comparison.close() || reject(view) || release(),
    acceptOne: onNearest((id) => accept(view, id)),
    rejectOne: onNearest((id) => reject(view, id)),
    retryOne: onNearest((id) => runner.retry(id)),
    next: onNearest((id) => turn(view, id)),
    inspect: () => inspector.open(),
    stepBack: () => timeline.step(-1),
    stepForward: () => timeline.step(1),
    play: () => timeline.togglePlay(),
    resume: () => timeline.resumeHere(),
    compare: () => comparison.run(runner.take),
    export: () => exportReplay(runner.take),
    open: () => files.input.click(),
    download: () => files.download(),
    copy: () => files.copy(),
    copyDiff: () => files.copyDiff(),
    shortcuts: () => sheet.showModal(),
    languageChosen: () => (highlightAs(view, language()), draft.saveSoon()),
    example,
  };
  const thenFocus = (action) => () => {
    action();
    view.focus();
  };
  const instruction = new InstructionBox(
    thenFocus(() => runner.start(gapsOf(view.state).length ? "fill" : "rewrite")),
    () => view.focus(),
  );
  const header = new Header(models, hardware, actions, (model) => instruction.suit(model.follows_instructions));
  const toolbar = new Toolbar(
    {
      ...Object.fromEntries(Object.entries(actions).map(([name, run]) => [name, thenFocus(run)])),
      languageChosen: actions.languageChosen,
    },
    message,
  );
  const timeline = new Timeline(runner, actions);
  const draft = new Draft(view, toolbar.language, say);

  function language() {
    return toolbar.language.value || detected;
  }

  function requestFields(job) {
    // Only the page knows an opened file's name, which says more than its text.
    const known = toolbar.language.value || (view.state.field(origin)?.name ? detected : undefined);
    const words = job === "fill" || job === "rewrite" ? instruction.value : undefined;
    return { ...fieldsFor(job), instruction: words, language: known, model: header.picker.value };
  }

  function say(text, tone = "") {
    message.textContent = text;
    message.dataset.tone = tone;
    // A screen reader would otherwise read out every step.
    message.setAttribute("aria-live", tone === "busy" ? "off" : "polite");
    if (tone === "error") header.watch();
  }

  // Escape with nothing to cancel also lets the next Tab leave the text.
  function release() {
    view.dispatch({ effects: clearHeat.of() });
    view.setTabFocusMode(TAB_LEAVES_FOR_MILLISECONDS);
    return false;
  }

  function example({ text, job }) {
    runner.stop();
    toolbar.language.value = instruction.input.value = "";
    replaceDocument(view, text);
    view.focus();
    runner.start(job);
  }

  async function detect() {
    const sample = {
      text: view.state.sliceDoc(0, SAMPLE_CHARACTERS).toWellFormed(),
      name: view.state.field(origin)?.name,
    };
    // The colours keep their language if the server is away.
    detected = await ask("language", sample).catch(() => detected);
    toolbar.showDetected(detected);
    highlightAs(view, language());
  }

  function onRunChange() {
    if (runner.running && !runner.take.frames.length) {
      comparison.close();
      header.watch(() => runner.running && !runner.take.frames.length);
    }
    timeline.reset();
    toolbar.update(view.state, runner);
  }

  function onUpdate({ state, startState, docChanged }) {
    toolbar.update(state, runner);
    inspector.closeIfStale();
    if (docChanged || masksOf(state) !== masksOf(startState)) draft.saveSoon();
    const isReviewOver = proposalsOf(startState).length && !proposalsOf(state).length && !runner.running;
    if (isReviewOver || (docChanged && message.dataset.tone === "error")) say(HINT);
    if (!docChanged) return;
    timeline.reset();
    clearTimeout(detectTimer);
    detectTimer = setTimeout(detect, state.field(origin) === startState.field(origin) ? DETECT_AFTER_MILLISECONDS : 0);
  }

  root.append(
    header.dom,
    toolbar.above,
    instruction.dom,
    view.dom,
    toolbar.below,
    comparison.dom,
    timeline.dom,
    inspector.dom,
    sheet,
    files.input,
  );
  files.acceptDropsOn(document.body);
  listenForShortcuts(actions);
  draft.restore();
  toolbar.update(view.state, runner);
  header.watch();
  view.focus();
}
