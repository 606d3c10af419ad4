// Accepting findings, and saving them as rules.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { folder, listed, model, open, pageTest, pairs, reload, run, text, write } from "./harness";

/** Saves as saved.toml, and returns its text. */
async function save(page: Page): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save-rules")]);
  await download.saveAs(join(folder, "saved.toml"));
  return readFileSync(join(folder, "saved.toml"), "utf8");
}

pageTest("the saved rules keep the given ones, and hide what was accepted", false, async (context) => {
  const given = "# Agreed with the supplier\r\n[[rule]]\r\na = '螺栓'\r\nb = 'nut'\r\nignore = true # M6";
  writeFileSync(join(folder, "given.toml"), `\uFEFF${given}`);
  writeFileSync(join(folder, "inline.toml"), "rule = [{ a = '*cover', b = '*', clearance = 0.2 }]");
  const words = [...model("rig.glb"), "--rules", "given.toml", "--rules", "inline.toml"];
  const page = await open(context, `${write("given.html", ...words)}#finding=1`);
  assert.ok(await page.isDisabled("#save-rules"));
  await page.fill("#note", 'Self-tapping: "自攻" \\ </script>\nsee the drawing');
  await page.click("#accept-group");
  await page.click("#accept");
  assert.equal(await text(page, "#finding-1 .tag"), "5 accepted");
  assert.ok((await save(page)).startsWith(given));
  const before = pairs(...words);
  assert.deepEqual(pairs(...model("rig.glb"), "--rules", "saved.toml"), [before[0], ...before.slice(6)]);
  const { stdout } = run(...model("rig.glb"), "--rules", "saved.toml");
  assert.match(stdout, /rule 7 hid 1 finding .*: Self-tapping: "自攻" \\ <\/script>\\u000asee the drawing\n/);
});

pageTest("a saved rule is for its own pair, whatever the names hold", false, async (context) => {
  for (const [name, count] of [
    ["lookalikes", 1],
    ["markup", 3],
  ] as const) {
    const page = await open(context, write(`${name}.html`, ...model(`${name}.glb`)));
    await page.uncheck("#grouped");
    await page.locator("#list").focus();
    for (let i = 0; i < count; i++) for (const key of ["ArrowDown", "a"]) await page.keyboard.press(key);
    await save(page);
    const words = model(`${name}.glb`);
    assert.deepEqual(pairs(...words, "--rules", "saved.toml"), pairs(...words).slice(count));
  }
});

pageTest("a review outlives a reload, and stays with its own report", false, async (context) => {
  const address = `${write("mine.html", ...model("rig.glb"))}#finding=7`;
  const [page, twin] = [await open(context, address), await open(context, address)];
  await page.fill("#note", "<b>pressed in</b>");
  await page.click("#accept");
  await twin.waitForSelector("#accept:text('Reopen')");
  await twin.click("#next");
  await twin.fill("#note", "still to ask");
  await page.click("#next");
  await page.waitForFunction(() => document.querySelector("textarea")?.value === "still to ask");
  await reload(page);
  assert.deepEqual([await page.inputValue("#note"), await text(page, "#accept")], ["still to ask", "Accept"]);
  await page.fill("#search", "pressed");
  assert.deepEqual([await listed(page), await text(page, "#save-rules")], [[7], "Save rules (1)"]);

  write("mine.html", ...model("revised.glb"));
  await reload(page);
  assert.deepEqual([await page.inputValue("#note"), await page.isDisabled("#save-rules")], ["", true]);
});

pageTest("accepting one of the open findings leads on to the next", false, async (context) => {
  const page = await open(context, write("built-in.html"));
  await page.selectOption("#review", "open");
  await page.click("#finding-2");
  for (const key of ["a", "ArrowDown", "a"]) await page.keyboard.press(key);
  await page.selectOption("#review", "accepted");
  assert.deepEqual(await listed(page), [2, 3]);
});

pageTest("a browser that keeps nothing says so, and the rules can still be saved", false, async (context) => {
  await context.addInitScript("Object.defineProperty(window, 'localStorage', { get() { throw new Error('off'); } })");
  const page = await open(context, `${write("built-in.html")}#finding=1`);
  await page.click("#accept");
  assert.match(await text(page, "#alert"), /does not keep your review/);
  assert.equal(await save(page), '[[rule]]\na = "bracket"\nb = "shaft"\nexact = true\nignore = true\n');
});
