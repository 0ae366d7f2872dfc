// Puts the page together. The Gradio page calls `mount` once, and `configure` whenever one of its controls changes.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { EditorView, type ViewUpdate, drawSelection, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { wordDiffs } from "./api/client";
import type { Props } from "./api/types";
import { Autosave } from "./panels/autosave";
import { ChecksBox } from "./panels/checks";
import { Comparison } from "./panels/comparison";
import type { Example } from "./panels/examples";
import { fileActions } from "./panels/files";
import { header } from "./panels/header";
import { Inspector } from "./panels/inspector";
import { instructionBox } from "./panels/instruction";
import { LanguageMenu } from "./panels/language";
import { ModelPicker } from "./panels/models";
import { ProofreadingBox } from "./panels/proofreading";
import { MOD, type ShortcutActions, installShortcuts } from "./panels/shortcuts";
import { Timeline } from "./panels/timeline";
import { toolbars } from "./panels/toolbar";
import type { Notify } from "./state/editor";
import { gapState, gapsOf, masks } from "./state/gaps";
import { overlay, proposalsOf, setOverlay } from "./state/overlay";
import { accept, nearestProposal, nextAlternative, reject } from "./state/review";
import { Runner } from "./state/runner";
import { type Controls, settingsFrom } from "./state/settings";
import { replaceDocument, sourceFile, sourceState } from "./state/source";
import { decorations } from "./view/decorations";
import { element } from "./view/dom";
import { highlighting } from "./view/highlighting";
import { addWordHandler, retryHandler } from "./view/widgets";
import "./editor.css";

const TAB_LEAVES_FOR_MILLISECONDS = 2000;
const HINT = `Select text and press ${MOD}+E to mask it, or type [[gap]]. ${MOD}+Enter fills.`;

const controls: Controls = {};

export function configure(changed: Controls) {
  Object.assign(controls, changed);
}

export function mount(root: HTMLElement, { models, guides, hardware, seed, jobs, languages, kinds }: Props) {
  configure({ seed });
  const view: EditorView = new EditorView({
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
      addWordHandler.of((span) => proofreading.addWord(span)),
      [highlighting, gapState, sourceState, overlay, decorations],
    ],
  });
  const message = element("div", { class: "lacuna-message", role: "status" }, HINT);
  const notify: Notify = (text, tone) => {
    message.textContent = text;
    message.dataset.tone = tone ?? "";
    // A screen reader would otherwise read out every step.
    message.setAttribute("aria-live", tone === "busy" ? "off" : "polite");
    if (tone === "error") picker.watch();
  };
  const checks = new ChecksBox(view, jobs, () => language.known);
  const runner = new Runner(view, jobNamed("fill"), {
    streamJob: checks.streamJob,
    wordDiffs,
    notify,
    onChange: onRunChange,
    scrollTo: (position) => EditorView.scrollIntoView(position, { y: "nearest" }),
    settings: () => ({
      ...settingsFrom(controls),
      ...proofreading.settings,
      instruction: instruction.input.value.trim() || undefined,
      language: language.known,
      filename: view.state.field(sourceFile)?.name,
      model: picker.menu.value,
      // An instruction is worth the wait for a guide that is loading.
      guide: instruction.input.value.trim() ? picker.guide.menu.value : picker.guide.forRequest,
    }),
  });
  const instruction = instructionBox({
    Enter: () => focusAndStart(gapsOf(view.state).length ? "fill" : "rewrite"),
    Escape: () => view.focus(),
  });
  const picker = new ModelPicker(models, guides, hardware, instruction.describeFor);
  const proofreading = new ProofreadingBox(view, kinds, notify);
  const language = new LanguageMenu(view, languages);
  language.dom.addEventListener("change", () => checks.lookSoon());
  const files = fileActions(view, notify, () => language.extension, controls);
  const inspector = new Inspector(view, runner, notify);
  const comparison = new Comparison(notify);
  const timeline = new Timeline(runner, comparison);
  const toolbar = toolbars(view, runner, jobs, language.dom, message);
  const autosave = new Autosave(view, language.dom, notify);

  const onNearest = (act: (id: number) => unknown) => () => {
    const proposal = nearestProposal(view.state);
    if (proposal) act(proposal.id);
  };
  const actions: ShortcutActions = {
    mask: toolbar.toggleMask,
    fillOrAccept: () => accept(view) || runner.start(runner.fill),
    cancel: () => runner.stop() || timeline.leave() || comparison.close() || reject(view) || releaseFocus(),
    instruct: () => (instruction.input.focus(), instruction.input.select()),
    acceptOne: onNearest((id) => accept(view, id)),
    rejectOne: onNearest((id) => reject(view, id)),
    retryOne: onNearest((id) => runner.retry(id)),
    next: onNearest((id) => nextAlternative(view, id)),
    inspect: () => inspector.open(),
    stepBack: () => timeline.step(-1),
    stepForward: () => timeline.step(1),
    play: () => timeline.togglePlay(),
    resume: () => timeline.resumeHere(),
    open: files.open,
    download: files.download,
    shortcuts: () => sheet.showModal(),
  };
  const sheet = installShortcuts(actions, jobs, (job) => runner.start(job));

  function jobNamed(name: string) {
    const job = jobs.find((other) => other.name === name);
    if (!job) throw new Error(`The server has no job named '${name}'.`);
    return job;
  }

  function focusAndStart(job: string) {
    view.focus();
    runner.start(jobNamed(job));
  }

  // Escape with nothing to cancel also lets the next Tab leave the text.
  function releaseFocus() {
    view.dispatch({ effects: setOverlay.of({ heat: [] }) });
    view.setTabFocusMode(TAB_LEAVES_FOR_MILLISECONDS);
    return false;
  }

  function runExample({ text, job }: Example) {
    runner.stop();
    language.dom.value = instruction.input.value = "";
    checks.clear();
    replaceDocument(view, text);
    focusAndStart(job);
  }

  function onRunChange() {
    const awaitsFirstFrame = () => runner.running && !runner.record?.frames.length;
    if (awaitsFirstFrame()) {
      comparison.close();
      picker.watch(awaitsFirstFrame);
    }
    timeline.reset();
    toolbar.update();
  }

  function onUpdate({ state, startState, docChanged }: ViewUpdate) {
    toolbar.update();
    proofreading.update();
    inspector.closeIfStale();
    if (docChanged || state.field(masks) !== startState.field(masks)) autosave.saveSoon();
    const isReviewOver = proposalsOf(startState).length && !proposalsOf(state).length && !runner.running;
    if (isReviewOver || (docChanged && message.dataset.tone === "error")) notify(HINT);
    if (!docChanged) return;
    timeline.reset();
    checks.lookSoon();
    language.detectSoon(state.field(sourceFile) !== startState.field(sourceFile));
  }

  const top = header({ ...files, ...actions }, runExample, picker.status, picker.menu, picker.guide.menu);
  root.append(top, picker.guide.dom, toolbar.above, instruction.dom, view.dom, checks.dom, toolbar.below);
  root.append(proofreading.dom, comparison.dom, timeline.dom, inspector.dom, sheet, files.input);
  autosave.restore();
  toolbar.update();
  picker.watch();
  view.focus();
}
