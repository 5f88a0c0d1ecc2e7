// A user's session in real VS Code, with the packaged extension and the real server.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { program, Workbench } from "./workbench";

const code = new Workbench();
const fault = /head_\s>\sslots_/;
const status = "[id='culprit.culprit.status']";
const lens = ".codelens-decoration a";
const bestLenses = ".codelens-decoration:has-text('Suspect 1') a";

/** How the editor paints the row that has this text. */
async function paintOf(text: RegExp): Promise<{ background: string; outline: string }> {
  return code.find(".view-line", text).evaluate((line: HTMLElement) => {
    const painted = [...document.querySelectorAll<HTMLElement>(".view-overlays > div")]
      .find((row) => row.style.top === line.style.top)
      ?.querySelector("[class*=TextEditorDecorationType]");
    const style = painted && getComputedStyle(painted);
    return { background: style?.backgroundColor ?? "", outline: style?.borderTopColor ?? "" };
  });
}

async function paintBecomes(
  text: RegExp,
  part: "background" | "outline",
  color: RegExp | "",
): Promise<void> {
  for (let tries = 0; tries < 600; ++tries) {
    const paint = (await paintOf(text))[part];
    if (color === "" ? paint === "" : color.test(paint)) return;
    await code.page.waitForTimeout(100);
  }
  assert.fail(`the ${part} of ${String(text)} is ${(await paintOf(text))[part]}`);
}

const hot = /^rgba\(255, 85, 34/;
const outlined = /^rgb\(255, 148, 112/;

const steps: Record<string, () => Promise<void>> = {
  async "a missing server is explained, and the project cannot name one"() {
    code.write(
      ".vscode/settings.json",
      JSON.stringify({ "culprit.path": program, "culprit.watch": true }),
    );
    // The experiments end by themselves, and must not be cut short on a busy machine.
    code.configure("User", { "culprit.budget": 80 });
    code.configure("Machine", { "culprit.path": "no-such-culprit" });
    await code.open("src/ring.cpp");
    await code
      .find(".notification-toast", /"no-such-culprit", was not found/)
      .getByText("How to Install")
      .click();
    await code.see(".tab", "install.md");
    await code.command("View: Close Editor");
    await code.command("Welcome: Open Walkthrough", "Get Started with Culprit");
    await code.see(".getting-started-step", "Install the culprit program");
    await code.command("View: Close Editor");
    code.configure("Machine", { "culprit.path": program });
  },

  async "nothing runs until the folder is trusted and the user asks"() {
    await code.find(status, "Find the culprit").click();
    await code.find(".notification-toast .monaco-button", "Manage Workspace Trust").click();
    await code.find(".workspace-trust-editor .monaco-button", /^Trust$/).click();
    await code.seeNo(".statusbar-item", "Restricted Mode");
    await code.find(".monaco-modal-editor-block .codicon-close").click();
    await code.command("File: Save");
    await code.command("Focus on Suspects View");
    await code.see(".welcome-view .monaco-button", "Find the Culprit");
    assert.equal(await code.find(`${status} .codicon-eye`).count(), 0);
    assert.equal(fs.existsSync(code.state), false);
  },

  async "a run shows highlight, values, reason, lens and hover, and leaves the gutter alone"() {
    await code.find(".welcome-view .monaco-button").click();
    await code.see(status, /2 failing · ring\.cpp:18/);
    await code.see(`${status} .codicon-target`);
    await paintBecomes(fault, "background", hot);
    await code.see(".view-line", /head_\s=\s0;.*→\shead_\s=\s\d/);
    await code.see(".squiggly-warning");
    await code.see("[role=treeitem]", "Ring::pop");
    await code.see("[role=treeitem]", /1\. ring\.cpp:18/);
    assert.equal(
      await code.page.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]").count(),
      0,
    );
    await code.see("[role=treeitem]", "head_ is written");
    await code.find(lens, "Suspect 1").click();
    await code.see(".monaco-hover table td", "head_ == slots_.size()");
    await code.see(".monaco-hover p", "Fix, passes all 7 tests");
    await code.photograph("vscode");
    await code.page.keyboard.press("Escape");
  },

  async "a fix is a lens, a quick fix, a row and a command, and can be undone"() {
    const mended = /head_\s>=\sslots_\.size\(\)\)\shead_\s=\s0;/;
    const ways = [
      () => code.find(bestLenses, /Fix, passes all 7 tests: .*head_ >= /).click(),
      async () => {
        await code.page.keyboard.press("Control+.");
        await code.see(".action-widget .focused", /head_ >= /);
        await code.page.keyboard.press("Enter");
      },
      async () => {
        const row = code.find("[role=treeitem]", /head_ >= .*passes all 7 tests/);
        await row.hover();
        await row.locator(".codicon-wrench").click();
      },
      () => code.command("Culprit: Apply a Fix", /^if \(head_ >= /),
    ];
    for (const way of ways) {
      await way();
      await code.see(".view-line", mended);
      await code.seeNo(".view-line", /head_\s>\sslots_/);
      await code.seeNo(lens, "Fix, ");
      await code.page.keyboard.press("Control+Z");
      await code.see(bestLenses, "Fix, ");
    }
    code.configure("User", { "culprit.budget": 0 });
  },

  async "next and previous go by rank"() {
    await code.page.keyboard.press("Alt+F7");
    await code.seeNo(".statusbar-item", "Ln 18,");
    await code.page.keyboard.press("Shift+Alt+F7");
    await code.see(".statusbar-item", "Ln 18,");
  },

  async "a light theme has its own colours"() {
    await code.command("Preferences: Color Theme", "Light Modern");
    await paintBecomes(fault, "background", /^rgba\(255, 77, 0/);
  },

  async "a node of the graph leads to its line"() {
    await code.find(bestLenses, "Graph").click();
    const picture = code.page
      .frameLocator("iframe.webview[src*=culprit]")
      .frameLocator("#active-frame");
    await picture.locator("a", { hasText: "++head_" }).first().click();
    await code.see(".statusbar-item", "Ln 17,");
    await code.photograph("vscode-graph");
    await code.command("View: Close Editors in Other Groups");
  },

  async "the debugger stops at the suspect"() {
    await code.find(bestLenses, "Debug").click();
    await code.see(".xterm-rows", /18\s+if \(head_ > slots_.*\(gdb\)/);
    await code.command("Terminal: Kill All Terminals");
  },

  async "a high-contrast theme has an outline"() {
    await code.command("Preferences: Color Theme", "Dark High Contrast");
    await paintBecomes(fault, "outline", outlined);
  },

  async "marks follow their lines, and an edited line loses its mark"() {
    await code.pick(":2", "line 2");
    await code.page.keyboard.press("Enter");
    await code.see(status, "ring.cpp:19");
    await paintBecomes(fault, "outline", outlined);
    await code.pick(":19:14", "line 19");
    await code.page.keyboard.type("=");
    await paintBecomes(/head_\s>=\sslots_/, "background", "");
    await code.seeNo(lens, "Suspect 1");
  },

  async "a run from the Testing view clears everything"() {
    await code.command("Testing: Focus on Test Explorer View");
    await code.see(".test-explorer [aria-label*='(Failed)']");
    await code.command("Test: Run All Tests");
    await code.see(status, "Tests pass");
    await code.see(".test-explorer [aria-label*='(Passed)']");
    await code.seeNo(lens);
    await code.seeNo(".view-overlays [class*=TextEditorDecorationType]");
    await code.see("[id='status.problems']", /0\s+0/);
  },

  async "in watch mode a save reruns the tests, and markup in the source stays text"() {
    const markup = '"<img src=x> [a](command:b) | *c* `d`"';
    await code.command("Culprit: Toggle Watch Mode");
    await code.see(`${status} .codicon-eye`);
    await code.pick(":19:14", "line 19");
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.insertText(` !${markup} +`);
    await code.page.keyboard.press("Control+S");
    await code.find(lens, "Suspect 1").click();
    await code.see(".monaco-hover td code", markup);
    await code.see(".monaco-hover p", markup);
    assert.equal(await code.find(".monaco-hover .rendered-markdown :is(img, a, em)").count(), 0);
  },
};

void test("VS Code", async (context) => {
  context.after(() => code.close());
  for (const [name, step] of Object.entries(steps)) {
    try {
      await step();
    } catch (error) {
      await code.page.screenshot({ path: "dist/failure.png" });
      throw new Error(`${name} (see vscode-extension/dist/failure.png)`, { cause: error });
    }
    console.log(`ok: ${name}`);
  }
});
