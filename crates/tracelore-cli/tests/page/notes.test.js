// Notes are neither lost nor shown on the wrong log.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { debrief, file, folder, onPage, press, repeat, tab, textOf } from "./support.js";

const log = (who) =>
  `case,event,who\n${repeat(300, (at) => `${at},open,${who}\n${at},close,${who}\n`)}x,crash,${who}\ny,close,${who}\ny,open,${who}\n`;
const first = debrief("first.html", file("a/events.csv", log("ada")));
const card = (page, at) => page.locator(".moment").nth(at);
const notes = (page) => page.getByLabel("Notes").evaluateAll((boxes) => boxes.map((box) => box.value));
const showsNotes = async (page, wanted) => {
  const areShown = (texts) => String([...document.querySelectorAll("textarea")].map((box) => box.value)) === texts;
  await page.waitForFunction(areShown, String(wanted), { polling: 50, timeout: 5000 }).catch(() => {});
  assert.deepEqual(await notes(page), wanted);
};

async function write(page, at, text) {
  await press(card(page, at), "Pin");
  await card(page, at).getByLabel("Notes").fill(text);
}

async function save(page, name) {
  await tab(page, "Pinned");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save the page with notes")]);
  await download.saveAs(join(folder, name));
  await tab(page, "Opening");
  return join(folder, name);
}

onPage("two tabs keep each other's notes", first, async (one, open) => {
  const other = await open(first);
  await write(one, 0, "from one");
  await write(other, 1, "from the other");
  await showsNotes(one, ["from one", "from the other"]);
  await one.reload();
  await showsNotes(one, ["from one", "from the other"]);
});

onPage("notes go with the log's contents, and not with its name", first, async (page, open) => {
  await write(page, 0, "on ada");
  await showsNotes(await open(debrief("renamed.html", file("b/other.csv", log("ada")), "--seed", "3")), ["on ada"]);
  await showsNotes(await open(debrief("look-alike.html", file("b/events.csv", log("bob")))), []);
});

onPage("unpinning keeps the note", first, async (page) => {
  await write(page, 0, "keep me");
  await press(card(page, 0), "Pinned");
  await page.reload();
  await tab(page, "Pinned");
  assert.match(await textOf(page), /Unpinned, with notes/);
  await press(page, "Pin");
  assert.match(await textOf(page, "nav"), /Pinned \(1\)/);
  await showsNotes(page, ["keep me"]);
});

onPage("a saved copy says what its file lacks, and revives nothing", first, async (page, open) => {
  await write(page, 0, "stays");
  await write(page, 1, "goes");
  const copy = await open(await save(page, "copy.html"));
  assert.ok(await copy.getByRole("status").isHidden());
  await card(page, 1).getByLabel("Notes").fill("");
  await press(card(page, 1), "Pinned");
  await showsNotes(copy, ["stays"]);
  await copy.reload();
  await showsNotes(copy, ["stays"]);
  assert.match(await copy.getByRole("status").innerText(), /lacks the changes to 1 note/);
});

onPage("two reviewers' notes on one moment are both kept", first, async (page, open) => {
  await write(page, 0, "theirs");
  const theirs = await save(page, "theirs.html");
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await write(page, 0, "mine");
  await showsNotes(await open(theirs), ["mine\n\ntheirs"]);
});

onPage("no debrief replaces a copy that holds notes", first, async (page) => {
  await write(page, 0, "precious");
  const copy = await save(page, "report.html");
  assert.throws(() => debrief("report.html", join(folder, "a/events.csv")), /holds somebody's notes/);
  assert.match(readFileSync(copy, "utf8"), /precious/);
});
