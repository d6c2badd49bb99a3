// What the page says, against the raw log.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { debrief, file, folder, onPage, press, program, repeat, tab, textOf } from "./support.js";

const UNITS = { d: 86400, h: 3600, min: 60, s: 1 };
const seconds = (phrase) =>
  [...phrase.matchAll(/(\d+) (d|h|min|s)\b/g)].reduce((sum, [, number, unit]) => sum + number * UNITS[unit], 0);

/** Whether a delay is in the bin with this label. */
function isIn(label, delay) {
  const [from, below] = label.split("under").map(seconds);
  if (label.startsWith("over 0") && delay === 0) return false;
  if (label.includes("under")) return delay >= from && delay < below;
  return /or more|over/.test(label) ? delay >= from : delay === from;
}

let seed = 1;
const draw = (count) => (seed = (seed * 48271) % 2147483647) % count;

// A quick answer is accepted, and a slow one is returned weeks later.
const cases = Array.from({ length: 400 }, (_, at) => {
  const steps = [["ask", 0], ...Array.from({ length: 6 }, (_, step) => [`fill${step}`, draw(40)])];
  const spread = draw(101);
  if (at % 2) return [...steps, ["answer", 5 + (spread % 45)], ["accept", 3600 + 20 * spread]];
  return [...steps, ["answer", 70 + spread * 3], ["return", 86400 * (20 + spread)]];
});
const rows = cases.flatMap((steps, at) => {
  let time = 1.7e9;
  return steps.map(([event, delay]) => `${at},${event},${(time += delay)}\n`);
});
const delaysOf = (test) =>
  cases.flatMap((steps) => steps.slice(1).flatMap((step, at) => (test(steps[at][0], step) ? [step[1]] : [])));

async function panels(page) {
  const found = [];
  await page
    .getByRole("slider")
    .press("End")
    .catch(() => {});
  for (const arrow of await page.locator("[data-edge][tabindex]").all()) {
    await arrow.focus();
    for (const panel of await page.locator(".delays .stack:has(> .bars)").all()) {
      const cells = await panel
        .locator(".bars > *")
        .evaluateAll((all) => all.map((cell) => cell.title || cell.innerText));
      const bins = cells.flatMap((label, at) => (at % 3 ? [] : [[label, parseInt(cells[at + 1].replace(",", ""))]]));
      const [name, detail, median] = await panel.locator("b, small").allInnerTexts();
      found.push({ name, detail, median, bins });
    }
  }
  return found;
}

function check({ name, median, bins }, delays) {
  const middle = delays.sort((one, other) => one - other)[delays.length >> 1];
  assert.ok(seconds(median.split(" is ")[1]) <= middle && seconds(median.split(" is ")[1]) > 0.98 * middle - 1, median);
  assert.deepEqual(
    bins,
    bins.map(([label]) => [label, delays.filter((delay) => isIn(label, delay)).length]),
    name,
  );
  assert.equal(
    bins.reduce((sum, [, count]) => sum + count, 0),
    delays.length,
    name,
  );
  assert.ok(bins.filter(([, count]) => count > 0).length >= 3, name);
  return middle;
}

onPage(
  "each arrow has its own delays",
  debrief("delays.html", file("delays.csv", `case,event,time\n${rows.join("")}`)),
  async (page) => {
    await tab(page, "Normal behaviour");
    const ofChain = await panels(page);
    assert.equal(ofChain.length, 9);
    for (const panel of ofChain) {
      const middle = check(
        panel,
        delaysOf((before, [event]) => `${before} → ${event}` === panel.name),
      );
      assert.ok(Math.abs(seconds(panel.detail) - middle) <= 0.04 * middle + 1, panel.detail);
    }
    await press(page, "Situations");
    const guarded = (await panels(page)).filter(({ name }) => name.startsWith("answer"));
    assert.equal(guarded.length, 2);
    for (const panel of guarded) {
      const passes = (delay) => delay > seconds(panel.detail) === panel.detail.startsWith("over");
      check(
        panel,
        delaysOf((_, [event, delay]) => event === "answer" && passes(delay)),
      );
    }
  },
);

const jobs = (odd) => `case,event\n${repeat(300, (at) => `${at},open\n${at},${at < odd ? "crash" : "close"}\n`)}`;
const compared = debrief(
  "compared.html",
  file("today/events.csv", jobs(40)),
  "--baseline",
  file("old/events.csv", jobs(0)),
);

onPage("the command under Method makes the same page", compared, async (page) => {
  assert.match(await textOf(page), /compared with old\/events.csv/);
  await tab(page, "Method");
  const [before, words] = [readFileSync(compared, "utf8"), (await textOf(page, "code")).split(" ").slice(1)];
  execFileSync(program, words, { cwd: folder });
  assert.ok(readFileSync(join(folder, words.at(-1)), "utf8") === before && !before.includes(folder));
});

const rules = file(
  "jobs.rules",
  "every record has id\nrecord a, b\ntype is event\ncase is id\nwhen a\n do a\n put ready(id)\nwhen b\n take inferred ready(id)\n do b\n mark key moment\n",
);
const records = file("records.csv", `event,id\n${repeat(20, (at) => `a,${at}\nping,${at}\nb,${at}\n`)}`);

onPage(
  "records that were left out, and links that are guesses, are called so",
  debrief("ruled.html", records, "--rules", rules),
  async (page) => {
    assert.match(await textOf(page, ".moment"), /A likely chain of causes[^]*This link is inferred/);
    await tab(page, "Method");
    assert.match(await textOf(page, ".card:has(h2:text('leaves out'))"), /no rule matched them: 20 ping/);
  },
);

// An event on every hour, across a change to summer time.
const hours = repeat(12, (at) => {
  const local = new Date(Date.UTC(2026, 2, 28, 20 + at + (at < 5 ? 0 : 1))).toISOString().slice(0, 19);
  return `a,tick,${local}+0${at < 5 ? 1 : 2}:00\n`;
});

onPage(
  "the axis follows summer time",
  debrief("summer.html", file("summer.csv", `case,event,time\n${hours}`)),
  async (page) => {
    const { ticks, events } = await page.evaluate(async () => {
      const [{ Painter }, { when }] = await Promise.all([
        import("page/timeline/lanes.js"),
        import("page/frame/format.js"),
      ]);
      const canvas = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: 3000 }));
      const events = Array.from({ length: 12 }, (_, at) => [3600 * at, when(at).slice(0, 16)]);
      return { ticks: new Painter(canvas).ticks({ axis: "clock", span: [0, 11 * 3600] }), events };
    });
    assert.deepEqual(ticks, events);
    assert.equal(ticks[5][1], "2026-03-29 02:00");
  },
);
