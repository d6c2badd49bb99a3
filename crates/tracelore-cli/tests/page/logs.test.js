// Pages of other kinds of log.

import assert from "node:assert/strict";

import { debrief, file, onPage, repeat, tab, textOf, tour } from "./support.js";

const NAMES = [
  '</script><img src=x onerror="alert(1)">',
  "<!--<script>'\"\\n\\u0041 &amp; %0A",
  "שלום עולם",
  "a\u202eb",
];

const hostile = () => {
  const row = (who, type, time) =>
    `${JSON.stringify({ case: who, event: NAMES[type], time, [NAMES[0]]: NAMES[who.length % 2] })}\n`;
  const usual = repeat(300, (index) => [0, 1, 2, 3].map((type) => row(String(index), type, type)).join(""));
  return usual + [1, 0, 3, 2].map((type, time) => row(NAMES[0], type, time)).join("");
};

onPage("names stay text everywhere", debrief("names.html", file("<b>'.jsonl", hostile())), async (page) => {
  const text = await tour(page);
  for (const name of [...NAMES.slice(0, 3), "a\\u{202e}b"]) assert.ok(text.includes(name), name);
  assert.ok(!text.includes("\u202e"));
  assert.equal(await page.locator("img, #app script, h1 b").count(), 0);
});

onPage(
  "with no time and no rules, those parts are left out",
  debrief("plain.html", file("plain.txt", "a b c\na c\n".repeat(30))),
  async (page) => {
    assert.doesNotMatch(await tour(page), /How long it takes|typical delay|Causes and|Episodes/);
    assert.doesNotMatch(await textOf(page, "nav"), /why|changed/);
  },
);

const rides = (wait) =>
  `case,event,time\n${repeat(60, (index) => `${index},ask,2027-01-01T10:00:00+02:00\n${index},go,2027-01-01T10:${wait + (index % 3)}:00+02:00\n`)}`;

onPage(
  "a baseline shows what changed",
  debrief("rides.html", file("new.csv", rides(40)), "--baseline", file("old.csv", rides(10))),
  async (page) => {
    assert.match(await tour(page), /2027-01-01 10:00:00/);
    await tab(page, "What changed");
    assert.match(await textOf(page), /ask → go\s+↑ slower\s+1\d min in 60 cases\s+4\d min/);
  },
);

for (const [name, text] of [
  ["one event", "a"],
  ["empty cases", "2 1\n0\n1 a\n"],
  ["delays", "2 2\n2 a 3 b 10\n1 a 7"],
  ["no cases", `time,event\n${repeat(400, (at) => `${at},e${at % 3}\n`)}`],
]) {
  onPage(`a log of ${name} has every part`, debrief(`${name}.html`, file(`${name}.txt`, text)), async (page) =>
    assert.match(await tour(page), /Nothing is unusual/),
  );
}

const large = `case,event,time\n${repeat(150_000, (at) => `${at % 3 ? "long" : Math.floor(at / 30)},e${at % 7},${at}\n`)}`;

onPage("a large log says what it left out", debrief("large.html", file("large.csv", large)), async (page) => {
  assert.match(await tour(page), /this page holds [\d,]+ of the 5,001 cases and [\d,]+ of the 150,000 events/);
});
