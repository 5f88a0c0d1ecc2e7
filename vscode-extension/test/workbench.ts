// Real VS Code, as code-server in Chromium, on a scratch copy of examples/ring.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

function environment(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this through CTest`);
  return value;
}

export const program = environment("CULPRIT_PROGRAM");
const editors = environment("CULPRIT_EDITOR_PREFIX");

const quietSettings = {
  "chat.disableAIFeatures": true,
  "editor.fontFamily": "JetBrains Mono, monospace",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

export class Workbench {
  private readonly scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "culprit-")));
  readonly project = path.join(this.scratch, "ring");
  readonly state = path.join(this.scratch, "state");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  page!: Page;

  constructor() {
    fs.cpSync("../examples/ring", this.project, { recursive: true });
  }

  /** "User" holds the user's own settings, and "Machine" those of the remote machine. */
  configure(scope: "User" | "Machine", settings: object): void {
    const all = scope === "User" ? { ...quietSettings, ...settings } : settings;
    this.write(`../user/${scope}/settings.json`, JSON.stringify(all));
  }

  write(file: string, text: string): void {
    const target = path.join(this.project, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }

  async open(file: string): Promise<void> {
    const address = await this.startServer();
    this.browser = await chromium.launch({
      executablePath: environment("CULPRIT_CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 800 } });
    this.page.setDefaultTimeout(90_000);
    const payload = [["openFile", `vscode-remote://${address}${this.project}/${file}`]];
    const query = new URLSearchParams({ folder: this.project, payload: JSON.stringify(payload) });
    await this.page.goto(`http://${address}/?${query.toString()}`);
  }

  async close(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      // Extension hosts outlive the browser, so the whole process group must go.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  find(selector: string, text?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  async see(selector: string, text?: string | RegExp): Promise<void> {
    await this.find(selector, text).waitFor();
  }

  async seeNo(selector: string, text?: string | RegExp): Promise<void> {
    await this.find(selector, text).waitFor({ state: "detached" });
  }

  /** Renews a picture in the docs, if $CULPRIT_SCREENSHOTS names their folder. */
  async photograph(name: string): Promise<void> {
    const folder = process.env.CULPRIT_SCREENSHOTS;
    if (!folder) return;
    await this.page.waitForTimeout(2000);
    await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
  }

  /** Types into the quick-open box and takes an entry, then `choice` from the list that it opens. */
  async pick(typed: string, entry: string, choice?: string | RegExp): Promise<void> {
    const take = async (text: string, row: string | RegExp): Promise<void> => {
      await this.find(".quick-input-box input").fill(text, { timeout: 4000 });
      await this.find(".quick-input-list .monaco-list-row", row).click({ timeout: 8000 });
    };
    // The box closes if anything takes the focus, as a webview does when it has loaded.
    for (let tries = 1; ; ++tries) {
      try {
        await this.page.keyboard.press("F1");
        await take(typed, entry);
        if (choice === undefined) return;
        await this.find(
          ".quick-input-box input:is([placeholder^=Select], [placeholder^=Which])",
        ).waitFor({ timeout: 8000 });
        await take(typeof choice === "string" ? choice : "", choice);
        return;
      } catch (error) {
        if (tries === 6) throw error;
      }
    }
  }

  async command(title: string, choice?: string | RegExp): Promise<void> {
    await this.pick(`>${title}`, title, choice);
  }

  private async startServer(): Promise<string> {
    const folder = (name: string): string => path.join(this.scratch, name);
    const node = path.join(editors, "bin/node");
    const words = [
      path.join(editors, "share/code-server/out/node/entry.js"),
      ...["--user-data-dir", folder("user"), "--extensions-dir", folder("extensions")],
    ];
    const env = {
      ...process.env,
      CULPRIT_STATE: this.state,
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: folder("config"),
      XDG_DATA_HOME: folder("data"),
    };
    execFileSync(node, [...words, "--install-extension", path.resolve("culprit.vsix")], { env });
    words.push("--bind-addr", "127.0.0.1:0", "--auth", "none");
    words.push("--disable-telemetry", "--disable-update-check", "--disable-proxy");
    const server = spawn(node, words, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    return new Promise((resolve, reject) => {
      let output = "";
      server.on("exit", () => reject(new Error(`code-server stopped: ${output}`)));
      server.stdout.on("data", (bytes: Buffer) => {
        output += bytes.toString();
        const address = /listening on http:\/\/([\d.:]+)\//.exec(output)?.[1];
        if (address) resolve(address);
      });
    });
  }
}
