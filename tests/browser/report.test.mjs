// The reports as a reader meets them: in light, dark and print, on a phone and without colour.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const output = join(repository, "target/screenshots");
const hostile = join(output, `"><img src=x onerror=alert(1)>.agent`);

const commands = {
  mouse: ["check", "examples/mouse.agent"],
  kinds: ["check", "tests/end_to_end/cli/kinds"],
  vase: ["check", "examples/vase.agent"],
  patrol: ["simulate", "examples/patrol.agent", "--ticks", "30"],
  tmaze: ["monitor", "examples/tmaze.agent", "examples/tmaze.csv"],
  hostile: ["check", hostile, "missing<b>.agent"],
};

let browser;

before(async () => {
  rmSync(output, { recursive: true, force: true });
  mkdirSync(output, { recursive: true });
  writeFileSync(
    hostile,
    `world { var lit: bool = true; event blow { lit := false; } } // </pre><script>alert(1)</script>
     /// <img src=x>
     check stays_lit: AG lit;`,
  );
  for (const [name, command] of Object.entries(commands)) {
    const options = [...command, "--report", join(output, `${name}.html`)];
    const run = spawnSync(join(repository, "target/debug/agentc"), options, { cwd: repository });
    assert.ok([0, 1, 2].includes(run.status), String(run.stderr));
  }
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
});

after(() => browser?.close());

async function open(context, name, options = {}) {
  const viewport = { width: 1100, height: 800 };
  const page = await browser.newPage({ offline: true, viewport, ...options });
  context.after(() => page.close());
  const address = pathToFileURL(join(output, `${name}.html`)).href;
  const seen = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  await page.goto(address);
  assert.deepEqual(seen, [address], "the page asks for nothing, and causes no complaint");
  return page;
}

function shoot(page, name) {
  return page.screenshot({ path: join(output, `${name}.png`), fullPage: true });
}

function overflow(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
}

/** From 0 to 255. */
function brightness(locator, property) {
  return locator.first().evaluate((element, property) => {
    const [red, green, blue] = getComputedStyle(element)[property].match(/\d+/g).map(Number);
    return (red + green + blue) / 3;
  }, property);
}

for (const name of Object.keys(commands)) {
  for (const colorScheme of ["light", "dark"]) {
    test(`${name} meets WCAG AA in ${colorScheme}`, async (context) => {
      const page = await open(context, name, { colorScheme });
      await shoot(page, `${name}-${colorScheme}`);
      const paper = await brightness(page.locator("html"), "backgroundColor");
      assert.equal(paper > 128, colorScheme === "light");
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"] }));
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
    });
  }

  test(`${name} fits a phone and a printed page`, async (context) => {
    const viewport = { width: 380, height: 700 };
    const page = await open(context, name, { viewport, colorScheme: "dark" });
    assert.equal(await overflow(page), 0);
    // The width of A4 within its margins.
    await page.setViewportSize({ width: 700, height: 1000 });
    await page.emulateMedia({ media: "print" });
    assert.equal(await overflow(page), 0);
    assert.equal(await brightness(page.locator("html"), "backgroundColor"), 255);
    await page.pdf({ path: join(output, `${name}.pdf`), format: "A4" });
  });

  test(`every link in ${name} leads somewhere`, async (context) => {
    const page = await open(context, name);
    const lost = await page.evaluate(() =>
      [...document.links].filter((link) => !document.getElementById(link.hash.slice(1))),
    );
    assert.deepEqual(lost, []);
  });
}

test("a link to the source opens the listing at its line", async (context) => {
  const page = await open(context, "mouse");
  await page.locator("section", { hasText: "well_being" }).locator("a.source").first().click();
  await page.locator(":target").waitFor({ state: "visible" });
  assert.match(await page.locator(":target").innerText(), /^query well_being/);
});

test("the loop is marked over the last ticks", async (context) => {
  const table = (await open(context, "mouse")).locator("table.ticks:has(th.loop)").first();
  const mark = await table.locator("th.loop").boundingBox();
  const last = await table.locator("th[scope=col]").last().boundingBox();
  assert.ok(Math.abs(mark.x + mark.width - last.x - last.width) < 3);
});

test("the charts follow the theme", async (context) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(context, "kinds", { colorScheme });
    const ink = await brightness(page.locator("svg text"), "fill");
    assert.equal(ink > 128, colorScheme === "dark");
  }
});

test("each verdict has a sign and a word, for a reader without colour vision", async (context) => {
  const page = await open(context, "kinds");
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setEmulatedVisionDeficiency", { type: "achromatopsia" });
  await shoot(page, "kinds-grey");
  const verdicts = await page.locator(".verdict").allInnerTexts();
  assert.ok(verdicts.length > 10);
  verdicts.forEach((verdict) => assert.match(verdict, /^(✓ holds|✗ fail)/));
});

test("paths and comments stay text", async (context) => {
  const page = await open(context, "hostile");
  assert.equal(await page.locator("img, script").count(), 0);
  assert.match(await page.locator("h2").first().innerText(), /"><img src=x onerror/);
});
