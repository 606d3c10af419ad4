// The list and the panels, in a browser with no WebGL.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, listed, model, open, pageTest, pairs, run, text, write } from "./harness";

pageTest("the list is searched, filtered, sorted and grouped", false, async (context) => {
  const page = await open(context, write("rig.html", ...model("rig.glb")));
  assert.ok(await page.isVisible("#no-view"));
  assert.equal(await text(page, "#verdict"), "12 clashes");
  assert.deepEqual(await listed(page), [1, 7, 13, 15]);
  await page.click("#finding-15 .repeats");
  assert.deepEqual(await listed(page), [1, 7, 13, 15, 16, 17]);
  await page.click("#finding-15 .repeats");

  for (const [order, expected] of [
    ["mildest", [17, 14, 12, 6]],
    ["name", [7, 13, 1, 15]],
    ["repeats", [1, 7, 15, 13]],
    ["worst", [1, 7, 13, 15]],
  ] as const) {
    await page.selectOption("#order", order);
    assert.deepEqual(await listed(page), expected, order);
  }
  await page.click(".chip.clash");
  assert.deepEqual([await listed(page), await text(page, "#count")], [[13, 15], "5 of 17 findings"]);
  await page.uncheck("#grouped");
  assert.deepEqual(await listed(page), [13, 14, 15, 16, 17]);
  for (const [words, expected] of [
    ["GEHÄUSE 螺栓 set[2]", [16]],
    ["#14", [14]],
    ["washer", []],
  ] as const) {
    await page.fill("#search", words);
    assert.deepEqual(await listed(page), expected, words);
  }
  assert.equal(await text(page, "#rows"), "No finding matches.");
});

pageTest("the keyboard steps through the findings, and each has a link", false, async (context) => {
  const address = write("rig.html", ...model("rig.glb"));
  const page = await open(context, address);
  const visited: string[] = [];
  for (const key of ["ArrowDown", "j", "ArrowRight", "ArrowDown", "ArrowLeft", "ArrowDown", "k", "Escape"]) {
    await page.keyboard.press(key);
    visited.push(new URL(page.url()).hash.replace("#finding=", ""));
  }
  assert.deepEqual(visited, ["1", "7", "7", "8", "8", "13", "7", ""]);
  for (const key of ["/", "c", "o", "v", "Enter"]) await page.keyboard.press(key);
  assert.equal(page.url(), `${address}#finding=15`);

  // A link wins over the filter.
  await page.goto(`${address}#finding=9`);
  await page.waitForSelector("#finding-9[aria-selected=true]");
  await page.click("#next");
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.click("#copy-link");
  await page.waitForSelector("#copy-link:text('Copied')");
  const linked = await open(context, await page.evaluate(() => navigator.clipboard.readText()));
  assert.match(await text(linked, "#facts"), /^Clash 101 mm deep.*L bracket.*螺栓/);
  await linked.click("#previous");
  assert.equal(linked.url(), `${address}#finding=9`);
  assert.ok(await (await open(context, `${address}#finding=99`)).isVisible("#guide"));
});

pageTest("it says what has changed, and what was left out", false, async (context) => {
  run(...model("rig.glb"), "--json", "old.json");
  writeFileSync(join(folder, "threads.toml"), "[[rule]]\na = '螺栓'\nb = 'nut'\nignore = true\nwhy = 'M6 threads'");
  const words = ["--baseline", "old.json", "--rules", "threads.toml", "--ignore", "*cover"];
  const page = await open(context, write("revised.html", ...model("revised.glb"), ...words));
  assert.match(await text(page, "#verdict"), /^2 new or worse clashes4 clashes unchanged1 resolved.*7 hidden by rules/);
  await page.selectOption("#order", "status");
  assert.deepEqual(await page.locator(".finding .changed").allTextContents(), ["new", "worse"]);
  await page.selectOption("#status", "worse");
  await page.click(".finding");
  assert.match(await text(page, "#facts"), /1\.5 mm deep.*worse.*Baseline: clash, 1 mm deep/);
  assert.equal(await text(page, "#count"), "1 of 8 findings");

  await page.click("#open-about");
  const about = await text(page, "#about");
  for (const expected of [
    /Filesrevised\.glb.*Tolerance0\.1 mm.*Clearance1 mm.*Baselineold\.json/,
    /Ignored.*1 partGehäuse cover/,
    /ignored7 findings \(7 clashes\)M6 threads/,
    /Resolved since the baseline.*set\[3]\/螺栓.*hidden or not checked.*a part is ignored/,
    /Warnings.*another --set-a/,
    /three\.js authors.*Permission is hereby granted/s,
  ])
    assert.match(about, expected);
});

pageTest("it says what is missing and what is uncertain", false, async (context) => {
  // A cube with a small hole at a corner is 2 deep in a whole one, and there is a free-form surface.
  const corners = (x: number): string[] =>
    [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${x + 10 * (i & 1)} ${5 * (i & 2)} ${2.5 * (i & 4)}`);
  const sides = ["f 1 5 7 3", "f 2 4 8 6", "f 1 2 6 5", "f 3 7 8 4", "f 1 3 4 2"];
  const whole = [...sides, "f 5 6 8 7"].map((side) => side.replace(/\d/g, (index) => String(Number(index) - 9)));
  const holed = ["o a", ...corners(0), "v 1 1 10", ...sides, "f 6 8 7 9", "f 5 6 9"];
  const lines = [...holed, "o b", ...corners(8), ...whole, "o c", "cstype bezier", "surf 0 1 0 1 1 2 3 4", ""];
  writeFileSync(join(folder, "flawed.obj"), lines.join("\n"));
  const page = await open(context, write("flawed.html", "flawed.obj"));
  await page.selectOption("#review", "uncertain");
  assert.deepEqual(await listed(page), [1]);
  await page.click("#verdict :text('Not everything was checked')");
  assert.match(await text(page, "#about"), /Could not be checked.*free-form.*Uncertain1 findingA mesh has holes/);
});

pageTest("names are text", false, async (context) => {
  const page = await open(context, write("markup.html", ...model("markup.glb")));
  const shown = await page.locator(".name").evaluateAll((names) => names.map((name) => name.getAttribute("title")));
  assert.deepEqual(shown, pairs(...model("markup.glb")).flat());
  await page.click("#finding-1");
  assert.match(await text(page, "#facts"), /<\/script><script>alert\(1\)<\/script><img src=x onerror=alert\(2\)>/);
  assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [2, 0]);
});

pageTest("of 20,000 findings, only the rows in sight are made", false, async (context) => {
  const page = await open(context, write("grid.html", ...model("grid.glb")));
  assert.match(await text(page, "#settings"), /10,201 parts/);
  await page.uncheck("#grouped");
  await page.locator("#list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.click("#finding-20200");
  assert.ok((await listed(page)).length < 30);
  await page.fill("#search", "cube 57-31");
  assert.equal(await text(page, "#count"), "4 of 20,200 findings");
  assert.ok(statSync(join(folder, "grid.html")).size < 5e6);
});

void test("a page replaces only a page, and is the same bytes on any number of threads", () => {
  const pages = ["1", "3"].map((count) => {
    write("same.html", ...model("rig.glb"), "--threads", count);
    return readFileSync(join(folder, "same.html"), "utf8");
  });
  assert.equal(pages[0], pages[1]);
  writeFileSync(join(folder, "index.html"), "<!doctype html><title>Mine</title>");
  assert.match(run("--html", "index.html").stderr, /--html would replace index\.html/);
});
