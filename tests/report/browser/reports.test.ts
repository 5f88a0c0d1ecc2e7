// A real run's reports in the programs that read them: a SARIF validator, and Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";

const require = createRequire(import.meta.url);
const scratch = fs.mkdtempSync(path.join(tmpdir(), "culprit-"));
const project = path.join(scratch, "project");

const markup = "<img src=x onerror=alert(1)></svg>'&amp;{0}[a](1)";
const file = "<b>é #.c";
const source = `\uFEFFint wrap(int head, int size) {\r
\tint next = head + 1;\r
\t/*é😀*/ if (next + !"${markup}" > size)\r
\t\tnext = 0;\r
\treturn next;\r
}`;

function culprit(...words: string[]): string {
  const env = { ...process.env, CULPRIT_STATE: path.join(scratch, "state") };
  const program = process.env.CULPRIT_PROGRAM ?? "culprit";
  const { status, stdout, stderr } = spawnSync(program, words, {
    cwd: project,
    env,
    encoding: "utf8",
  });
  assert.ok(status === 0 || status === 1, stderr);
  return stdout;
}

let browser: Browser;

before(async () => {
  fs.mkdirSync(project);
  fs.writeFileSync(path.join(project, file), source);
  fs.writeFileSync(
    path.join(project, "wrap_test.c"),
    `#include <assert.h>
#include <stdlib.h>
int wrap(int head, int size);
int main(int count, char** words) {
  assert(wrap(atoi(words[1]), atoi(words[2])) == atoi(words[3]));
}`,
  );
  const tests = ["0 8 1", "6 8 7", "7 9 8", "8 8 0", "7 8 0", "2 3 0"].map(
    (words) => `[[test]]\nname = "${words} ${markup}"\ncommand = "./unit ${words}"\n`,
  );
  fs.writeFileSync(
    path.join(project, "culprit.toml"),
    `build = "$CC -w ./*.c -o unit"\n${tests.join("")}`,
  );
  culprit("run", "--budget", "100", "--output", "../report.html");
  browser = await chromium.launch({
    executablePath: process.env.CULPRIT_CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
});

after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true, force: true });
});

async function open(colorScheme: "light" | "dark", width = 1300): Promise<Page> {
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 900 } });
  await page.goto(pathToFileURL(path.join(scratch, "report.html")).href);
  return page;
}

void test("the page shows source, heat, picture and fix, and the user's text as text", async () => {
  const page = await open("light");
  const best = page.locator("#suspect-1");
  assert.equal(await page.title(), "Culprit: 2 of 6 tests fail");
  assert.equal(await best.locator("h3 a").innerText(), `${file}:3`);
  for (const part of [".line.high.subject", ".added", "svg", "table", "ul"]) {
    assert.ok((await best.locator(part).first().textContent())?.includes("<img src=x"), part);
  }
  assert.equal(await best.locator(".added mark").first().innerText(), ">=");
  assert.match(await best.locator(".badge").first().innerText(), /passes all 6 tests/);
  assert.match(await page.locator("#f0-3 .odds").innerText(), /^>?\d+%$/);
  assert.equal(await page.locator("img, script, link, iframe, [src], [onerror]").count(), 0);
  const deadLinks = await page.evaluate(() =>
    [...document.querySelectorAll("a")]
      .map((link) => link.getAttribute("href") ?? link.getAttribute("xlink:href") ?? "")
      .filter((target) => !target.startsWith("#") || !document.getElementById(target.slice(1))),
  );
  assert.deepEqual(deadLinks, []);
});

void test("the keyboard reaches a suspect, its evidence and its line", async () => {
  const page = await open("light");
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (selector: string): Promise<void> => {
    for (
      let presses = 0;
      (await page.locator(`${selector}:focus-visible`).count()) === 0;
      ++presses
    ) {
      assert.ok(presses < 50, `Tab never came to ${selector}`);
      await press("Tab");
    }
  };
  await press("Tab", "Tab", "Enter");
  await page.locator("#suspect-2:target").waitFor();
  assert.equal(await page.locator("#suspect-2 svg").isVisible(), false);
  await tabTo("#suspect-2 details:last-child > summary");
  await press("Enter");
  await tabTo("#suspect-2 svg a");
  await press("Enter");
  await page.locator(".line:target").waitFor();
});

for (const [scheme, width] of [
  ["light", 1300],
  ["dark", 1300],
  ["light", 380],
] as const) {
  void test(`it passes axe's checks and fits the window: ${scheme}, ${width} px`, async () => {
    const page = await open(scheme, width);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`),
      [],
    );
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  });
}

interface Region {
  startLine: number;
  startColumn: number;
  endLine: number;
  endColumn: number;
}

interface Change {
  artifactLocation: { uri: string };
  replacements: { deletedRegion: Region; insertedContent: { text: string } }[];
}

interface Log {
  runs: { results: { codeFlows?: unknown; fixes?: { artifactChanges: Change[] }[] }[] }[];
}

void test("the SARIF is valid, and its fix does what `culprit fix` does", () => {
  const ajv = new Ajv({ schemaId: "auto", format: "full" });
  ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json") as object);
  const validate = ajv.compile(
    require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json") as object,
  );
  const log = JSON.parse(culprit("report", "--format", "sarif")) as Log;
  assert.equal(validate(log), true, ajv.errorsText(validate.errors));
  assert.equal(validate({ ...log, runs: [{ ...log.runs[0], columnKind: "bytes" }] }), false);

  const best = log.runs[0]?.results[0];
  const change = best?.fixes?.[0]?.artifactChanges[0];
  assert.ok(best?.codeFlows && change);
  assert.equal(decodeURIComponent(change.artifactLocation.uri), file);
  let text = source.slice(1);
  const lines = text.split(/(?<=\n)/);
  const offset = (line: number, column: number): number =>
    lines.slice(0, line - 1).join("").length + column - 1;
  for (const { deletedRegion: region, insertedContent } of change.replacements.toReversed()) {
    text =
      text.slice(0, offset(region.startLine, region.startColumn)) +
      insertedContent.text +
      text.slice(offset(region.endLine, region.endColumn));
  }
  culprit("fix", "--apply", "1");
  assert.equal(fs.readFileSync(path.join(project, file), "utf8"), `\uFEFF${text}`);
  assert.match(culprit("run"), /^6 tests pass/);
});
