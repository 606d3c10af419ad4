// The 3D view, judged by its pixels.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { listed, model, open, pageTest, settled, text, write } from "./harness";

/** The shares of the view that have each colour. `grey` is whatever else is drawn. */
type Colours = Record<"red" | "green" | "violet" | "blue" | "amber" | "grey", number>;

async function colours(page: Page): Promise<Colours> {
  await settled(page);
  const style = "#view { background: white !important } #view > :not(canvas) { visibility: hidden }";
  const picture = await page.locator("#canvas").screenshot({ style });
  return page.evaluate(async (base64) => {
    const image = new Image();
    image.src = `data:image/png;base64,${base64}`;
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const data = context?.getImageData(0, 0, image.width, image.height).data ?? new Uint8ClampedArray();
    const shares = { red: 0, green: 0, violet: 0, blue: 0, amber: 0, grey: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const [r = 0, g = 0, b = 0] = data.subarray(i, i + 3);
      const tests = {
        red: r > 2.5 * g && r > 2.5 * b,
        green: g > 2 * r && g > b,
        violet: b > g + 25 && r > g + 8,
        blue: b > r + 15,
        amber: r > b + 15,
        grey: r < 254,
      };
      const name = (Object.keys(tests) as (keyof typeof tests)[]).find((each) => tests[each]);
      if (name) shares[name] += 4 / data.length;
    }
    return shares;
  }, picture.toString("base64"));
}

async function choose(page: Page, number: number): Promise<Colours> {
  await page.click(`#finding-${number}`);
  return colours(page);
}

/** Of the dimension's arrows, which follow the camera. */
async function arrows(page: Page): Promise<{ x: number; y: number; width: number }> {
  await settled(page);
  return (await page.locator("#dimension-arrows").boundingBox()) ?? assert.fail("there is no dimension");
}

async function middle(page: Page): Promise<[number, number]> {
  const { x, y, width, height } = (await page.locator("#canvas").boundingBox()) ?? assert.fail("there is no view");
  return [x + width / 2, y + height / 2];
}

pageTest("each kind of finding is shown, with its value", true, async (context) => {
  const page = await open(context, write("built-in.html"));
  const overview = await colours(page);
  assert.ok(overview.grey + overview.blue > 0.15 && overview.red > 0 && overview.red < 0.005);
  for (const [number, colour, value, legend] of [
    [1, "red", "7 mm deep", "bracketshaftCommon body"],
    [5, "green", "0 mm gap", "basebracketContact patch"],
    [13, "violet", "0.5 mm gap", "motorcoverNearest faces"],
  ] as const) {
    const shown = await choose(page, number);
    assert.ok(shown[colour] > 0.01 && shown.blue > 0.01 && shown.amber > 0.01, JSON.stringify(shown));
    assert.deepEqual([await text(page, "#dimension-value"), await text(page, "#legend")], [value, legend]);
  }
  const ghosted = await choose(page, 4);
  await page.keyboard.press("h");
  assert.ok((await colours(page)).grey < ghosted.grey / 10);
  await page.click("#overview");
  assert.deepEqual([await colours(page), await page.isVisible("#dimension-value")], [overview, false]);
});

pageTest("a press fit of 20 µm is as plain as a deep clash, and is cut", true, async (context) => {
  const page = await open(context, write("fits.html", ...model("fits.step"), "--tolerance", "0.001"));
  const whole = await choose(page, 1);
  assert.ok(whole.red > 0.03, JSON.stringify(whole));
  assert.equal(await text(page, "#dimension-value"), "20 µm deep");
  assert.ok((await arrows(page)).width > 7);

  await page.keyboard.press("s");
  const cut = await colours(page);
  assert.ok(cut.red > 0.001 && cut.red < whole.red / 4 && cut.amber > 0.05 && cut.blue > 0.03, JSON.stringify(cut));
  await page.selectOption("#section-axis", "z");
  const across = await colours(page);
  assert.ok(across.red > cut.red && across.blue > cut.blue, JSON.stringify(across));
  await page.fill("#section-offset", "-1");
  assert.equal((await colours(page)).red, 0);
  await page.click("#section-flip");
  assert.notDeepEqual(await colours(page), across);
  await page.click("#section");
  assert.ok((await colours(page)).red > 0.03);
});

pageTest("the camera flies, orbits, pans and zooms", true, async (context) => {
  const page = await open(context, `${write("built-in.html")}#finding=1`);
  const [x, y] = await middle(page);
  const drag = async (button: "left" | "right"): Promise<void> => {
    await page.mouse.move(x, y);
    await page.mouse.down({ button });
    await page.mouse.move(x + 60, y);
    await page.mouse.up({ button });
  };
  const start = await arrows(page);
  await drag("right");
  const panned = await arrows(page);
  assert.deepEqual([Math.round(panned.x - start.x), Math.round(panned.y - start.y)], [60, 0]);
  await page.mouse.wheel(0, -300);
  await page.waitForFunction(
    (width) => (document.querySelector("#dimension-arrows")?.getBoundingClientRect().width ?? 0) > 1.2 * width,
    start.width,
  );
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await page.keyboard.press("f");
  assert.deepEqual(await arrows(page), start);
  await drag("left");
  assert.ok(Math.abs((await arrows(page)).width - start.width) > 5);
  assert.match(page.url(), /#finding=1$/);
});

pageTest("a click picks a part, or the finding of a dot", true, async (context) => {
  const page = await open(context, write("built-in.html", "--view", "0,-89"));
  const [x, y] = await middle(page);
  await page.mouse.click(x, y + 130);
  assert.deepEqual([await text(page, "#picked b"), await listed(page)], ["base", [3, 5, 6, 7, 8, 9, 10, 11]]);
  assert.ok((await colours(page)).blue > 0.1);
  await page.click("#picked");
  await settled(page);
  // From below, the middle is at x = 90 and y = 50, and the pipe's dot is 28 to the right of it, of 180 in all.
  await page.mouse.click(x + (28 / 180) * ((1100 - 360) / 1.12), y);
  assert.match(page.url(), /#finding=2$/);
  await page.click("#facts .link:has-text('motor')");
  assert.deepEqual(await listed(page), [2, 6, 12, 13]);
});
