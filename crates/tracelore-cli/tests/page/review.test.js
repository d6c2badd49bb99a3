// A review of the example exercise, part by part.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { debrief, folder, onPage, press, tab, textOf, tour } from "./support.js";

const LOG = "examples/exercise.jsonl";
const lines = readFileSync(LOG, "utf8").split("\n");
const exercise = debrief("exercise.html", LOG);
const picture = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());

onPage("the opening ranks the planted oddities first and quotes the right lines", exercise, async (page) => {
  const titles = await page.locator(".moment h3").allInnerTexts();
  assert.ok(titles.length >= 5 && titles.length <= 10);
  assert.deepEqual(
    titles
      .slice(0, 4)
      .map((title) => title.match(/\w+-\d+/)[0])
      .sort(),
    ["blue-23", "blue-3", "red-13", "red-33"],
  );
  for (const step of await page.locator(".chain li").allInnerTexts())
    assert.ok(step.endsWith(lines[step.match(/line (\d+)/)[1] - 1]), step);
  assert.match(await tour(page), /tracelore debrief exercise.jsonl -o exercise.html/);
  assert.ok(!readFileSync(exercise, "utf8").includes(folder));
});

onPage(
  "a loss is traced from episodes down to log lines, and the address holds the view",
  exercise,
  async (page, open) => {
    await press(page.locator(".moment", { hasText: "destroyed" }).first(), "Show why");
    assert.match(await textOf(page, ".causal"), /unit_detection[^]*start_firing[^]*explosion[^]*damaged[^]*destroyed/);
    await page.locator(".box", { hasText: "start_firing" }).first().click();
    assert.match(await textOf(page, ".why h2"), /start_firing/);
    await press(page, "Episodes");
    await page.locator(".box.focus").click();
    assert.match(await textOf(page, ".why tr.focus"), /"event":"fire"/);
    await page.waitForURL(/level=episode(&|$)/);
    assert.equal(await textOf(await open(page.url()), ".why"), await textOf(page, ".why"));
    await page.goBack();
    await page.waitForSelector(".agenda");
  },
);

onPage("the timeline filters, searches, zooms and follows the keyboard", exercise, async (page) => {
  await tab(page, "Timeline");
  await page.getByLabel("side").selectOption("red");
  assert.match(await textOf(page), /40 of 80 cases/);
  await page.getByLabel("Search").fill("red-13");
  assert.match(await textOf(page), /\b1 of 80 cases/);
  const whole = await picture(page);
  await press(page, "Zoom in");
  assert.notEqual(await picture(page), whole);
  await press(page, "Show all");
  assert.equal(await picture(page), whole);
  await page.locator("canvas").press("ArrowRight");
  assert.match(await textOf(page, ".why h2"), /^red-13: order_move/);
  await page.locator("canvas").press("ArrowRight");
  assert.match(await textOf(page, ".why h2"), /^red-13: pathfind/);
  await page.locator("canvas").click({ position: { x: 20, y: 35 } });
  assert.match(await textOf(page, ".causal"), /Missing cause: it needed detection\(red-13/);
});

onPage("the models show more with the slider, give delays, and light a path", exercise, async (page) => {
  await tab(page, "Unusual cases");
  assert.match(await textOf(page, "details:has-text('late') td.odd"), /pathfind\s+after \d min/);
  await press(page, "Path");
  for (const model of ["What follows what", "Situations", "Hidden phases"]) {
    await press(page, model);
    await page.getByRole("slider").fill("0");
    const few = await page.locator("[data-edge]").count();
    await page.getByRole("slider").press("End");
    assert.ok((await page.locator("[data-edge]").count()) > few);
    assert.ok((await page.locator("[data-edge].taken").count()) > 2);
    const before = await textOf(page, ".delays");
    await page.locator("[data-edge][tabindex]").last().focus();
    assert.notEqual(await textOf(page, ".delays"), before);
  }
});

onPage("notes survive a reload, print one to a page, and are saved with the page", exercise, async (page, open) => {
  const note = "</script><b>Ask why</b>";
  for (const moment of [0, 2]) await press(page.locator(".moment").nth(moment), "Pin");
  await page.getByLabel("Notes").first().fill(note);
  await page.reload();
  await tab(page, "Pinned (2)");
  assert.equal((await page.pdf({ preferCSSPageSize: true })).toString("latin1").match(/\/Type \/Page\b/g).length, 2);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save the page with notes")]);
  await download.saveAs(join(folder, "saved.html"));
  await page.evaluate(() => localStorage.clear());
  const saved = await open(join(folder, "saved.html"));
  await tab(saved, "Pinned (2)");
  assert.equal(await saved.getByLabel("Notes").first().inputValue(), note);
});

onPage(
  "the theme follows the system and can be switched",
  exercise,
  async (page) => {
    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    assert.ok((await red()) < 50);
    await press(page, "Light");
    assert.ok((await red()) > 200);
  },
  { colorScheme: "dark" },
);
