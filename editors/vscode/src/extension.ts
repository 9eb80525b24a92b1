// Starts `asfermi lsp`, and keeps it told of the settings and of files that change on disk.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

/** The settings that the server reads: all but the path to it. */
function serverSettings(): Record<string, unknown> {
  const all = workspace.getConfiguration().get<Record<string, unknown>>("asfermi", {});
  return Object.fromEntries(Object.entries(all).filter(([name]) => name !== "path" && name !== "trace"));
}

export async function activate(context: ExtensionContext): Promise<void> {
  const fileEvents = workspace.createFileSystemWatcher("**/*.{s,sass,asm,inc}");

  async function restart(): Promise<void> {
    await deactivate();
    const command = workspace.getConfiguration("asfermi").get("path", "asfermi");
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "asfermi" }));
    const options = { documentSelector, initializationOptions: serverSettings, synchronize: { fileEvents } };
    client = new LanguageClient("asfermi", "asfermi", { command, args: ["lsp"] }, options);
    await client.start().catch(() => {
      void window.showErrorMessage(`Cannot start "${command} lsp". Install asfermi, or set asfermi.path to it.`);
    });
  }

  context.subscriptions.push(
    fileEvents,
    commands.registerCommand("asfermi.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("asfermi.path")) {
        await restart();
      } else if (change.affectsConfiguration("asfermi") && client?.isRunning()) {
        const settings = { asfermi: serverSettings() };
        await client.sendNotification(DidChangeConfigurationNotification.type, { settings });
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
  client = undefined;
}
