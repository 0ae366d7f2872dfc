// Puts the page together. The Gradio page calls `mount` once.
import { defaultKeymap, historyKeymap, indentWithTab } from "@codemirror/commands";
import type { Transaction } from "@codemirror/state";
import { EditorView, drawSelection, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { readAhead, wordDiffs } from "./api/client";
import type { Props } from "./api/types";
import { ActionBar } from "./panels/actions";
import { Autosave } from "./panels/autosave";
import { ReviewCard } from "./panels/card";
import { ChecksBox } from "./panels/checks";
import { Comparison } from "./panels/comparison";
import { ContextFiles } from "./panels/context";
import { Documents } from "./panels/documents";
import { exampleButtons } from "./panels/examples";
import { header } from "./panels/header";
import { Inspector } from "./panels/inspector";
import { instructionBox } from "./panels/instruction";
import { LanguageMenu } from "./panels/language";
import { colourLegend } from "./panels/legend";
import { ModelPicker } from "./panels/models";
import { editNavigation } from "./panels/navigation";
import { Opening } from "./panels/opening";
import { JobOptions } from "./panels/options";
import { ProofreadingBox } from "./panels/proofreading";
import { savingActions } from "./panels/saving";
import { selectionActions } from "./panels/selection";
import { SettingsBox } from "./panels/settings";
import { type ShortcutActions, installShortcuts } from "./panels/shortcuts";
import { Timeline } from "./panels/timeline";
import { verdictPanel } from "./panels/verdict";
import { currentProposal } from "./state/current";
import { toggleMask } from "./state/gaps";
import { IdleReader } from "./state/idle";
import { toggleLook } from "./state/looks";
import { isRunning, overlay, setOverlay } from "./state/overlay";
import { Preferences } from "./state/preferences";
import { chosenOf } from "./state/proposals";
import { accept, nextAlternative, reject, shownProposals } from "./state/review";
import { Runner } from "./state/runner";
import { settingsFrom } from "./state/settings";
import { formName, sourceFile, unshownCells } from "./state/source";
import { clearError, notice, statusText } from "./state/status";
import { browserStore } from "./state/store";
import { Workspace } from "./state/workspace";
import { ignoreSecondClicks } from "./view/clicks";
import { decorations } from "./view/decorations";
import { element, group, setText } from "./view/dom";
import { highlighting } from "./view/highlighting";
import { isOnScreen, revealing } from "./view/reveal";
import "./editor.css";

const TAB_LEAVES_FOR_MILLISECONDS = 2000;
// A browser whose storage does not answer still gets an editor.
const STORAGE_MILLISECONDS = 3000;

export async function mount(root: HTMLElement, { offers, defaults, jobs, languages, kinds }: Props) {
  const kindOfText = () => (language.current.is_prose ? "prose" : "code");
  const tabs = new BroadcastChannel("lacuna");
  const workspace: Workspace = new Workspace({
    store: browserStore(),
    shared: () => localStorage,
    session: () => sessionStorage,
    announce: () => tabs.postMessage(null),
    onLeave,
    onChange,
    extensions: [
      keymap.of([indentWithTab, ...historyKeymap, ...defaultKeymap]),
      lineNumbers(),
      drawSelection(),
      placeholder("Paste your code or prose here, or drop a file."),
      tooltips({ tooltipSpace: ({ dom }) => dom.getBoundingClientRect() }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Document" }),
      EditorView.updateListener.of(() => (inspector.closeIfStale(), card.place())),
      selectionActions({
        jobs,
        kindOfText,
        start: ({ name }) => runner.start(name),
        instruct: () => instruction.focus(),
      }),
      [highlighting, decorations],
    ],
  });
  const view: EditorView = new EditorView({
    state: workspace.state,
    dispatchTransactions: (all) => workspace.apply(all),
  });

  const checks = new ChecksBox(view, jobs);
  const runner: Runner = new Runner(view, jobs, {
    streamJob: checks.streamJob,
    wordDiffs,
    reveal: (spans) => revealing(view, spans),
    settings(job) {
      const told = options.inForce;
      const own = settingsFrom(settings.chosen, told, job);
      return {
        ...own,
        dictionary: proofreading.dictionary,
        language: told.language || undefined,
        filename: view.state.field(sourceFile)?.name,
        model: picker.menu.value,
        // An instruction is worth the wait for a guide that is loading.
        guide: own.instruction ? picker.guide.menu.value : picker.guide.forRequest,
      };
    },
  });
  const instruction = instructionBox(view, runner);
  const preferences = new Preferences(() => localStorage);
  const picker = new ModelPicker(offers, preferences, {
    onModel: instruction.describeFor,
    onChange: onServerChange,
    isAwaited: () => isRunning(view.state),
  });
  const settings = new SettingsBox(
    preferences,
    defaults,
    () => picker.offers.seed,
    () => (clearError(view), draw()),
  );
  const idle = new IdleReader(view, {
    request: () => (picker.isReady ? runner.fillRequest : undefined),
    read: readAhead,
  });
  const proofreading = new ProofreadingBox(view, kinds);
  const context = new ContextFiles(view, () => workspace.id);
  const options = new JobOptions(view, context.dom, proofreading.options);
  const language: LanguageMenu = new LanguageMenu(view, languages, draw);
  const opening = new Opening(workspace, (files) => context.add(files));
  const documents = new Documents(workspace, () => view.focus());
  const inspector = new Inspector(view, runner);
  const comparison = new Comparison(view);
  const timeline = new Timeline(view, runner, comparison);
  const navigation = editNavigation(view);
  const bar = new ActionBar(view, runner, jobs, kindOfText, navigation.dom);
  const legend = colourLegend(view);
  const failures = verdictPanel(view);
  const card = new ReviewCard(view, runner, (span) => proofreading.addWord(span));
  const autosave = new Autosave(workspace, tabs);
  const saving = savingActions(view, () => language.current.extension);

  // An edit that is out of sight is first brought into it, and nothing is done to it unseen.
  const onCurrent = (act: (id: string) => unknown) => () => {
    const proposal = currentProposal(view.state);
    if (!proposal) return;
    if (!isOnScreen(view, chosenOf(proposal))) return navigation.goTo(proposal);
    act(proposal.id);
    const now = shownProposals(view.state).filter(({ id }) => id === proposal.id);
    view.dispatch({ effects: revealing(view, now.map(chosenOf)) });
  };
  const actions: ShortcutActions = {
    mask: () => toggleMask(view),
    main: () => bar.doMain(),
    cancel,
    instruct: instruction.focus,
    continueHere: () => runner.continueHere(),
    nextEdit: () => navigation.go(1),
    previousEdit: () => navigation.go(-1),
    acceptOne: onCurrent((id) => accept(view, id)),
    rejectOne: onCurrent((id) => reject(view, id)),
    rejectAll: () => void reject(view),
    retryOne: () => (view.state.field(notice)?.retry ?? onCurrent((id) => runner.retry(id)))(),
    next: onCurrent((id) => nextAlternative(view, id)),
    old: () => toggleLook(view, "old"),
    authors: () => toggleLook(view, "authors"),
    inspect: () => inspector.open(),
    stepBack: () => timeline.step(-1),
    stepForward: () => timeline.step(1),
    play: () => timeline.togglePlay(),
    resume: () => timeline.resumeHere(),
    open: () => opening.input.click(),
    download: saving.download,
    shortcuts: () => sheet.showModal(),
  };
  const sheet = installShortcuts(
    actions,
    jobs,
    ({ name }) => runner.start(name),
    () => view.focus(),
  );
  const examples = () => exampleButtons(workspace, (job) => (view.focus(), runner.start(job)));
  const fileActions = {
    create: () => (workspace.create(), view.focus()),
    reread: () => opening.chooseEncoding(),
    versions: () => documents.showVersions(),
  };
  const top = header(
    { ...saving, ...actions, ...fileActions },
    examples(),
    documents.opener,
    picker.status,
    picker.retry,
  );
  const welcome = element("div", { class: "lacuna-group lacuna-welcome" }, "Or try", ...examples());
  const form = element("span", { class: "lacuna-note lacuna-form", title: "The encoding and line ends of a download" });
  const unshown = element("div", { class: "lacuna-note lacuna-unshown", role: "note" });
  const folds = [options.fold, checks.fold, timeline.fold, picker.fold, settings.fold];
  const panels = [
    options,
    context,
    checks,
    timeline,
    proofreading,
    language,
    opening,
    documents,
    bar,
    navigation,
    legend,
    failures,
    settings,
    card,
    autosave,
    instruction,
    idle,
  ];

  // Escape ends no edit. It also lets the next Tab leave the text.
  function cancel() {
    view.setTabFocusMode(TAB_LEAVES_FOR_MILLISECONDS);
    if (runner.stop() || timeline.leave() || comparison.close()) return true;
    view.dispatch({ effects: setOverlay.of({ heat: [] }) });
    return false;
  }

  // What failed while the server was away is asked again.
  function onServerChange() {
    clearError(view);
    language.detectAgain();
    opening.askAgain();
    checks.lookSoon();
    draw();
  }

  // A job that fails for the reason that the header gives says so beside Retry, and once is enough.
  function hideRepeat() {
    const said = picker.status.textContent;
    picker.status.classList.toggle("lacuna-repeat", Boolean(said) && statusText(view.state).includes(said));
  }

  function onLeave() {
    runner.stop();
    clearError(workspace);
    timeline.leave();
    comparison.close();
    options.forget();
    language.forget();
  }

  function onChange(transactions?: readonly Transaction[]) {
    const [wasRunning, { replayed }] = [isRunning(view.state), view.state.field(overlay)];
    if (transactions) view.update(transactions);
    else view.setState(workspace.state);
    if (!transactions || transactions.some(({ docChanged }) => docChanged)) idle.stop();
    if (isRunning(view.state) !== wasRunning) picker.watch();
    // It may cover the text.
    const movesOn =
      replayed !== view.state.field(overlay).replayed || transactions?.some(({ docChanged }) => docChanged);
    if (isRunning(view.state) || movesOn) comparison.close();
    draw();
  }

  function draw() {
    for (const panel of panels) panel.update();
    top.update(view.state);
    hideRepeat();
    welcome.hidden = view.state.doc.length > 0;
    setText(form, formName(view.state.field(sourceFile)));
    setText(unshown, unshownCells(view.state));
    unshown.hidden = !unshown.textContent;
  }

  await Promise.race([workspace.start(), new Promise((resolve) => setTimeout(resolve, STORAGE_MILLISECONDS))]);
  root.append(top.dom, autosave.dom, picker.writer.banner, picker.notes, picker.guide.dom, bar.dom, unshown);
  root.append(
    element("div", { class: "lacuna-text" }, view.dom, welcome, card.dom, comparison.dom),
    legend.dom,
    failures.dom,
    proofreading.flags,
    instruction.dom,
  );
  root.append(element("div", { class: "lacuna-folds" }, ...folds.map(({ panel }) => panel)));
  root.append(
    element("footer", { class: "lacuna-row" }, group(...folds.map(({ opener }) => opener)), group(form, language.dom)),
  );
  root.append(inspector.dom, sheet, ...documents.dialogs, opening.dialog, opening.input);
  root.addEventListener("fold", ({ target }) => {
    // One at a time, so that what opens is in sight.
    const opened = folds.find(({ panel, isOpen }) => isOpen && panel === target);
    for (const fold of folds) if (opened && fold !== opened && fold.isOpen) fold.toggle(false);
    draw();
  });
  new MutationObserver(hideRepeat).observe(picker.status, { childList: true });
  ignoreSecondClicks();
  draw();
  picker.watch();
  view.focus();
}
