// Writes pages with the tool, and opens them from their files. A test fails if its page asks for anything, or logs an
// error.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { type BrowserContext, chromium, type Page } from "playwright-core";

function setting(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set`);
}

export const folder = mkdtempSync(join(tmpdir(), "vde-clash-"));

const browser = chromium.launch({
  executablePath: setting("VDE_CHROMIUM"),
  args: ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"],
});

after(async () => {
  await (await browser).close();
  rmSync(folder, { recursive: true });
});

/** The arguments that check a model of write_models or assemblies.py. */
export function model(name: string): string[] {
  return [join(setting("VDE_MODELS"), name), "--unit", "mm"];
}

export function run(...words: string[]): { status: number | null; stdout: string; stderr: string } {
  return spawnSync(setting("VDE_CLASH"), words, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
}

/** The pairs of names that a run finds. */
export function pairs(...words: string[]): string[][] {
  assert.equal(run("--json", "pairs.json", ...words).stderr, "");
  const report = JSON.parse(readFileSync(join(folder, "pairs.json"), "utf8")) as {
    findings: Record<"a" | "b", { name: string }>[];
  };
  return report.findings.map(({ a, b }) => [a.name, b.name]);
}

/** Returns the address of the page. */
export function write(name: string, ...words: string[]): string {
  const { status, stderr } = run("--html", name, ...words);
  assert.ok(status === 0 || status === 1, stderr);
  return pathToFileURL(join(folder, name)).href;
}

/** Waits until the page is built and its view is at rest. */
export async function settled(page: Page): Promise<void> {
  await page.waitForSelector("#view[aria-busy=false]");
}

export async function open(context: BrowserContext, address: string): Promise<Page> {
  const page = await context.newPage();
  await page.goto(address);
  await settled(page);
  return page;
}

export async function reload(page: Page): Promise<void> {
  await page.reload();
  await settled(page);
}

export const text = async (page: Page, selector: string): Promise<string> => (await page.textContent(selector)) ?? "";

/** The numbers of the findings whose rows are there. */
export async function listed(page: Page): Promise<number[]> {
  return (await page.locator(".finding .number").allTextContents()).map(Number);
}

/** Without `hasWebGl`, the browser is one that offers none. */
export function pageTest(name: string, hasWebGl: boolean, body: (context: BrowserContext) => Promise<void>): void {
  void test(name, async () => {
    const options = { viewport: { width: 1100, height: 800 }, reducedMotion: "reduce", offline: true } as const;
    const context = await (await browser).newContext(options);
    context.setDefaultTimeout(300_000);
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (message.type() === "error" || message.text().startsWith("THREE")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!request.isNavigationRequest() || !request.url().startsWith("file:")) faults.push(request.url());
    });
    context.on("dialog", (dialog) => {
      faults.push(`a dialog: ${dialog.message()}`);
      void dialog.dismiss();
    });
    if (!hasWebGl) await context.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    try {
      await body(context);
    } finally {
      await context.close();
    }
    assert.deepEqual(faults, []);
  });
}
