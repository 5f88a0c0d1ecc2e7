// The dependence graph around a suspect, as a picture whose nodes lead to their lines.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reveal, shortName } from "./locations";
import { complain, inform } from "./messages";
import { graphRequest, locateRequest, type Suspect, targetOf } from "./protocol";
import type { Server } from "./server";

function page(webview: vscode.Webview, extension: vscode.Uri, svg: string, line: number): string {
  const resource = (file: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(extension, file)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${resource("media/graph.css")}">
</head>
<body>
  <nav>
    <button data-zoom="0.8" title="Zoom out">−</button>
    <button data-zoom="1.25" title="Zoom in">+</button>
    <button data-zoom="fit">Fit</button>
    <span>Click a node to go to its line. Solid arrows are control, dashed ones data.</span>
  </nav>
  <main data-line="${line}">${svg}</main>
  <script nonce="${nonce}" src="${resource("dist/graphPage.js")}"></script>
</body>
</html>`;
}

export class GraphPanel {
  private panel: vscode.WebviewPanel | undefined;
  private uri = "";

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {}

  async show(suspect: Suspect): Promise<void> {
    const { svg } = await this.server.request(graphRequest, targetOf(suspect));
    this.panel ??= this.create();
    this.uri = suspect.location.uri;
    this.panel.title = `Dependences of ${shortName(suspect.location)}`;
    this.panel.webview.html = page(this.panel.webview, this.extension, svg, suspect.testedLine);
    this.panel.reveal(undefined, true);
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "culprit.graph",
      "Dependences",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [this.extension] },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((line: number) => this.goTo(line).catch(complain));
    return panel;
  }

  private async goTo(testedLine: number): Promise<void> {
    const location = await this.server.request(locateRequest, { uri: this.uri, testedLine });
    if (location) await reveal(location);
    else inform("That line has been edited since the tests ran.");
  }
}
