// Nothing is cut off and no word is split: on a phone, on a wide screen and on A4, in both browsers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { address, launch, output, shoot } from "./support.mjs";

const reports = ["mouse", "folder", "undecided", "evidence", "markup", "simulation", "patrol", "tmaze", "seventh"];
const printed = ["simulation", "patrol", "seventh", "undecided"];
/** In pixels, within the margins. */
const A4 = 703;

/** Runs in the page. Only a timeline may reach past the edge, and only if `timelinesScroll`. */
function faultsOfLayout(timelinesScroll) {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const root = document.documentElement;
  const faults = root.scrollWidth > root.clientWidth ? ["the page is too wide"] : [];
  for (const box of document.querySelectorAll(timelinesScroll ? ".fit, pre" : ".fit, pre, .scroll")) {
    if (box.scrollWidth > box.clientWidth + 1) {
      faults.push(`cut off: ${box.innerText.slice(0, 80)}`);
    }
  }
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let text; (text = texts.nextNode()); ) {
    // A path or a formula in running text may be longer than a line.
    for (const word of text.parentElement.closest("table") ? text.data.matchAll(/\w+(\.\d+)?/g) : []) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (new Set([...range.getClientRects()].filter((it) => it.width > 0).map((it) => it.top)).size > 1) {
        faults.push(`split: ${word[0]}`);
      }
    }
  }
  return faults;
}

/** Runs in the page. WebDriver BiDi cannot emulate a medium, so this swaps the two in the style sheet. */
function styleForPrint() {
  for (const { media } of [...document.styleSheets[0].cssRules].filter((rule) => rule.media)) {
    media.mediaText = media.mediaText.replace(/screen|print/, (medium) => (medium === "print" ? "screen" : "print"));
  }
}

/** Runs in the page. It scrolls each timeline in steps, and looks at what is then on top. */
function lostInScrolling() {
  const lost = [];
  const isSeen = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [left + 2, right - 2].every((x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
  };
  const boxes = [...document.querySelectorAll(".scroll")].filter((box) => box.scrollWidth > box.clientWidth);
  for (const box of boxes) {
    for (const part of [0.5, 1]) {
      box.scrollLeft = part * (box.scrollWidth - box.clientWidth);
      for (const row of box.querySelectorAll("tbody tr")) {
        const name = row.querySelector("th > *");
        name.scrollIntoView({ block: "center", inline: "nearest" });
        const [start, end] = [name.getBoundingClientRect().right + 15, box.getBoundingClientRect().right];
        const values = [...row.querySelectorAll("td span")].filter((value) => {
          const cell = value.closest("td").getBoundingClientRect();
          return Math.min(cell.right, end) - Math.max(cell.left, start) > value.offsetWidth + 15;
        });
        lost.push(...[name, ...values].filter((it) => box.scrollLeft === 0 || !isSeen(it)).map((it) => it.innerText));
      }
    }
  }
  return { scrolled: boxes.length, lost };
}

/** Each sheet's words, with their boxes in points. */
function sheetsOf(pdf) {
  const text = execFileSync("pdftotext", ["-bbox", pdf, "-"], { encoding: "utf8", maxBuffer: 1 << 26 });
  const words = (sheet) => [...sheet.matchAll(/yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)<\/word>/g)];
  const word = ([, top, right, bottom, text]) => ({ top: +top, right: +right, bottom: +bottom, text });
  return text.split("<page ").slice(1).map((sheet) => words(sheet).map(word));
}

function count(texts) {
  const counts = new Map();
  for (const word of texts.flatMap((text) => text.normalize("NFKC").match(/\w+/g) ?? [])) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

for (const name of ["chromium", "firefox"]) {
  describe(name, () => {
    let browser, page;

    before(async () => {
      browser = await launch(name);
      page = await browser.newPage();
    });

    after(() => browser?.close());

    async function open(report, width) {
      await page.setViewport({ width, height: 900 });
      await page.goto(address(report));
    }

    for (const report of reports) {
      test(`${report} fits 390 px, 1920 px and the width of A4`, async () => {
        await open(report, 390);
        assert.deepEqual(await page.evaluate(faultsOfLayout, true), [], "at 390 px");
        await shoot(page, `${report}-390-${name}`);
        await page.setViewport({ width: 1920, height: 900 });
        assert.deepEqual(await page.evaluate(faultsOfLayout, false), [], "at 1920 px");
        await page.setViewport({ width: A4, height: 900 });
        await page.evaluate(styleForPrint);
        assert.deepEqual(await page.evaluate(faultsOfLayout, false), [], "in print");
      });
    }

    for (const report of printed) {
      test(`${report} prints every word of its tables, and fills its first sheet`, async () => {
        await open(report, A4);
        const path = join(output, `${report}-${name}.pdf`);
        await page.pdf({ path, format: "A4" });
        const sheets = sheetsOf(path);
        // A4 is 595 by 842 points, and its margins are 34.
        assert.deepEqual(sheets.flat().filter((word) => word.right > 595 - 30), []);
        assert.ok(Math.max(...sheets[0].map((word) => word.bottom)) > 842 * 0.6, "the first sheet is used");
        const [title] = sheets[0];
        assert.ok(title.bottom - title.top > 17, "the browser did not have to shrink the page");

        await page.evaluate(styleForPrint);
        const cells = await page.evaluate(() => {
          document.querySelectorAll("details").forEach((details) => (details.open = true));
          return [...document.querySelectorAll("th, td")].filter((it) => it.checkVisibility()).map((it) => it.innerText);
        });
        const onPaper = count(sheets.flat().map((word) => word.text));
        assert.ok(cells.length > 50);
        assert.deepEqual([...count(cells)].filter(([word, times]) => (onPaper.get(word) ?? 0) < times), []);
      });
    }

    test("names and values stay in view when a timeline scrolls", async () => {
      for (const report of ["simulation", "mouse"]) {
        await open(report, 390);
        const { scrolled, lost } = await page.evaluate(lostInScrolling);
        assert.ok(scrolled > 0);
        assert.deepEqual(lost, []);
      }
      await page.$eval(".scroll", (box) => box.scrollIntoView());
      await page.screenshot({ path: join(output, `mouse-scrolled-${name}.png`), captureBeyondViewport: false });
    });

    test("a timeline uses a wide screen", async () => {
      await open("simulation", 1920);
      await shoot(page, `simulation-1920-${name}`);
      const shown = await page.$$eval(".ticks", (all) => all.filter((it) => it.checkVisibility()).map((it) => it.offsetWidth));
      assert.ok(shown.length <= 2 && shown.every((width) => width > 1600), `its tables are ${shown} px wide`);
    });

    test("on a phone each figure stands under its own heading", async () => {
      await open("undecided", 390);
      const figures = await page.evaluate(() => {
        const details = document.querySelector("section details");
        details.open = true;
        return [...details.querySelectorAll("tbody td")].map((cell) => {
          const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
          // Firefox gives the rule for the label, and Chromium its text.
          const label = getComputedStyle(cell, "::before").content.replace("attr(data-label)", cell.dataset.label);
          return heading.checkVisibility() ? heading.offsetLeft === cell.offsetLeft : label.includes(heading.textContent);
        });
      });
      assert.ok(figures.length > 20 && figures.every(Boolean));
    });
  });
}
