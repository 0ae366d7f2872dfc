// Starts `lacuna lsp`, and adds what the protocol lacks: a box in which to type an instruction.
import { type ExtensionContext, InlineCompletionTriggerKind, commands, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const INSTRUCT = "lacuna.instruct";

let client: LanguageClient | undefined;

const settings = () => workspace.getConfiguration("lacuna");

export async function activate(context: ExtensionContext) {
  const [command = "lacuna", ...args] = settings().get<string[]>("command", []);
  const started = (client = new LanguageClient(
    "lacuna",
    "Lacuna",
    { command, args },
    {
      documentSelector: [{ scheme: "file" }, { scheme: "untitled" }],
      initializationOptions: () => ({ diagnostics: settings().get("diagnostics") }),
      synchronize: { configurationSection: "lacuna" },
      middleware: {
        async executeCommand(name, [target], next) {
          if (name !== INSTRUCT) return next(name, [target]);
          const instruction = await window.showInputBox({ prompt: "How should it change?" });
          return instruction ? next(name, [{ ...target, instruction }]) : undefined;
        },
        provideInlineCompletionItems(document, position, asked, token, next) {
          const isWanted =
            asked.triggerKind === InlineCompletionTriggerKind.Invoke || settings().get("completeWhileTyping");
          return isWanted ? next(document, position, asked, token) : undefined;
        },
      },
    },
  ));
  context.subscriptions.push(
    commands.registerTextEditorCommand("lacuna.askInstruction", ({ document, selection }) => {
      const { asUri, asRange } = started.code2ProtocolConverter;
      commands.executeCommand(INSTRUCT, { uri: asUri(document.uri), range: asRange(selection) });
    }),
  );
  started.registerProposedFeatures();
  await started.start();
}

export const deactivate = () => client?.stop();
