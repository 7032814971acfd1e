// What a reader finds in the reports: in light and dark, and without colour.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import axe from "axe-core";

import { address, launch, shoot, write } from "./support.mjs";

let browser, page, seen;

before(async () => {
  browser = await launch("chromium");
  page = await browser.newPage();
  await page.setViewport({ width: 1100, height: 800 });
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
});

after(() => browser?.close());

function theme(value) {
  return page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
}

async function open(name) {
  await theme("light");
  seen = [];
  await page.goto(address(name));
  assert.deepEqual(seen, [address(name)], "the page asks for nothing, and causes no complaint");
}

/** Of the elements that are not folded away. */
function texts(selector) {
  return page.$$eval(selector, (all) =>
    all.filter((it) => it.checkVisibility()).map((it) => it.innerText.replace(/\s+/g, " ").trim()),
  );
}

async function text(selector = "body") {
  return (await texts(selector))[0];
}

/** From 0 to 255. */
function brightness(selector, property) {
  return page.$eval(selector, (element, property) => {
    const [red, green, blue] = getComputedStyle(element)[property].match(/\d+/g).map(Number);
    return (red + green + blue) / 3;
  }, property);
}

function top(selector) {
  return page.$eval(selector, (element) => element.getBoundingClientRect().top + scrollY);
}

for (const name of ["kinds", "set", "markup", "tmaze"]) {
  test(`${name} meets WCAG AA in light and dark, and its links lead somewhere`, async () => {
    await open(name);
    await page.evaluate(axe.source);
    // axe-core passes over text on a gradient.
    await page.$$eval(".scroll", (all) => all.forEach((it) => (it.style.background = "none")));
    for (const [scheme, options] of [["light", ["wcag2a", "wcag2aa"]], ["dark", ["color-contrast"]]]) {
      await theme(scheme);
      await shoot(page, `${name}-${scheme}`);
      assert.equal((await brightness("html", "backgroundColor")) > 128, scheme === "light");
      const found = await page.evaluate(async (runOnly) => {
        const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
        return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
      }, options);
      assert.deepEqual(found, []);
    }
    const lost = await page.$$eval("a[href]", (links) =>
      links.map((link) => link.hash).filter((hash) => !document.getElementById(hash.slice(1))),
    );
    assert.deepEqual(lost, []);
  });
}

for (const [name, run, log] of [["seventh", 7, "ten"], ["late", 68, "seventy"]]) {
  test(`run ${run} fails, and comes first, named and open`, async () => {
    await open(name);
    const title = `Run ${run} of target/screenshots/${log}.csv, 2 ticks`;
    assert.match(await text(".tally"), /^✗ failed 1 of \d0 runs failed$/);
    assert.deepEqual(await texts(".problems li"), [`${title} ✗ violates check stays_lit`]);
    assert.equal(await text("h3"), title);
    assert.match(await text("tbody tr"), /^check stays_lit ✗ violated at tick 1/);
    assert.ok((await top("tbody tr")) < 800, "it is on the first screen");
    assert.deepEqual((await texts("td[data-label=result]")).slice(0, 2), ["✗ failed", "✓ ok"]);
  });
}

test("every failing run is named, even where there is no room for its verdicts", async () => {
  await open("all_fail");
  assert.equal((await texts(".problems li")).length, 70);
  assert.equal((await texts("section h3")).length, 64);
  assert.match(await text(), /the verdicts of 6 more failing runs/);
});

test("a report states the version and the options that gave it", async () => {
  await open("set");
  assert.match(await text(".origin"), /agentc \d+\.\d+\.\d+ for agentc check examples\S+ --set p=0.2 /);
  assert.deepEqual(await texts(".settings li"), ["const p = 0.7; in this report, p = 0.2"]);
  await page.click("summary");
  assert.deepEqual(await texts(".listing > :has(mark)"), ["const p = 0.7; in this report, p = 0.2"]);
  await open("evidence");
  assert.match(await text(".origin"), / --evidence 'not apologised' /);
  assert.match(await text("section"), /The evidence: not apologised/);
  for (const [name, seed] of [["simulation", 0], ["patrol", 7], ["undecided", 0]]) {
    await open(name);
    assert.match(await text(".origin"), new RegExp(`with seed ${seed},`));
  }
  await open("tmaze");
  assert.match(await text(".origin"), /agentc \d\S+ for agentc monitor /);
});

test("a failure stands out from the answers, and the summary links to it", async () => {
  await open("folder");
  await shoot(page, "folder-light");
  const filled = await page.$$eval("td .verdict", (all) =>
    all
      .filter((it) => getComputedStyle(it).backgroundColor !== "rgba(0, 0, 0, 0)")
      .map((it) => it.closest("tr").cells[0].innerText),
  );
  assert.deepEqual(filled, ["stays_lit"]);
  assert.ok((await texts("td .verdict")).filter((it) => it.startsWith("○ fails")).length > 20);
  assert.deepEqual(await texts(".problems a"), ["check stays_lit in tests/browser/cases/folder/one_failure.agent"]);
  await page.click(".problems a");
  assert.equal(await text(":target h3"), "stays_lit: ✗ fails");
});

test("a finding that all cases share is the result, and the legend says what the mean covers", async () => {
  assert.match(write("undecided"), /breaking +undecided in all 2 cases/);
  await open("undecided");
  assert.equal(await text("h3"), "breaking: undecided in all 2 cases");
  const [, legend] = await texts("figcaption");
  assert.match(legend, /✖ the mean of the recorded trace and those kept; ○ .* not kept, and is no part of the mean/);
});

test("a simulation that fails replaces the page of the last one", async () => {
  write("again", ["simulate", "examples/lamp.agent"]);
  write("again", ["simulate", "examples/lamp.agent", "--set", "nothing=1"]);
  await open("again");
  assert.deepEqual(await texts("table"), []);
  assert.match(await text(), /could not start.*error\[E\d+\].*nothing/);
});

test("the guide comes before what it explains, with a link, and explains only what is there", async () => {
  await open("mouse");
  assert.ok((await top("#guide")) < (await top("section")));
  await page.click("nav a");
  assert.match(await text(":target"), /^How to read this.*A timeline has/);
  for (const name of ["set", "tmaze"]) {
    await open(name);
    assert.doesNotMatch(await text("#guide"), /timeline/);
  }
});

test("the opening comment and the params' comments are in view", async () => {
  for (const name of ["mouse", "simulation"]) {
    await open(name);
    assert.ok((await texts("p")).some((it) => /^The delayed-response experiment.*Which mouse gets fed\?$/.test(it)));
    assert.ok((await texts(".settings li")).includes("param swap: bool; Whether the food is moved while it is hidden."));
  }
});

test("backquotes become code", async () => {
  for (const name of ["undecided", "tmaze", "seventh", "markup", "patrol"]) {
    await open(name);
    await page.$$eval("pre", (all) => all.forEach((it) => it.remove()));
    assert.deepEqual(await page.$eval("body", (body) => body.textContent.match(/.{0,30}`.{0,30}/g)), null);
    assert.ok((await texts("code")).length > 1);
  }
});

test("a simulation without reasons says how to get them", async () => {
  await open("simulation");
  assert.match(await text(), /With --why, this page also gives the reasons/);
  await open("patrol");
  assert.doesNotMatch(await text(), /With --why/);
});

test("a link to the source opens the listing at its line", async () => {
  await open("mouse");
  await page.click("section a.source");
  await page.waitForSelector(":target", { visible: true });
  assert.match(await text(":target"), /^query well_being/);
});

test("the loop is marked over the last ticks", async () => {
  await open("mouse");
  const ends = await page.$eval("table.ticks:has(th.loop)", (table) =>
    ["th.loop", "th[scope=col]:last-child"].map((it) => table.querySelector(it).getBoundingClientRect().right),
  );
  assert.ok(ends[0] > 0 && Math.abs(ends[0] - ends[1]) < 3);
});

test("the charts follow the theme, and paper is white in both", async () => {
  await open("kinds");
  assert.ok((await brightness("svg text", "fill")) < 128);
  await theme("dark");
  assert.ok((await brightness("svg text", "fill")) > 128);
  const session = await page.createCDPSession();
  const features = [{ name: "prefers-color-scheme", value: "dark" }];
  await session.send("Emulation.setEmulatedMedia", { media: "print", features });
  assert.equal(await brightness("html", "backgroundColor"), 255);
  await session.send("Emulation.setEmulatedMedia", {});
});

test("each verdict has a sign and a word, for a reader without colour vision", async () => {
  await open("kinds");
  await page.emulateVisionDeficiency("achromatopsia");
  await shoot(page, "kinds-grey");
  await page.emulateVisionDeficiency("none");
  const verdicts = await texts(".verdict");
  assert.ok(verdicts.length > 10);
  verdicts.forEach((verdict) => assert.match(verdict, /^(✓ holds|[✗○] fail)/));
});

test("paths and comments stay text", async () => {
  await open("markup");
  assert.equal((await page.$$("img, script")).length, 0);
  assert.match(await text("h2"), /"><img src=x onerror/);
});
