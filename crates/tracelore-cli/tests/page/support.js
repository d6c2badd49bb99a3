// Makes pages with the built command, and opens them in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const program = resolve(
  process.env.TRACELORE ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/tracelore"),
);
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
const browser = await chromium.launch({ executablePath });

export const folder = mkdtempSync(join(tmpdir(), "tracelore-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function file(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export function debrief(name, ...words) {
  execFileSync(program, ["debrief", ...words, "-o", join(folder, name)], { stdio: "pipe" });
  return join(folder, name);
}

/** A test of the page at `path`, which also fails on anything in the console, a dialog or a request. */
export function onPage(name, path, body, options = {}) {
  test(name, async () => {
    const [context, faults] = [await browser.newContext({ viewport: { width: 1366, height: 768 }, ...options }), []];
    context.setDefaultTimeout(20_000);
    context.on("console", (message) => faults.push(message.text()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    context.on(
      "request",
      (request) => !request.isNavigationRequest() && !request.url().startsWith("data:") && faults.push(request.url()),
    );
    const open = async (address) => {
      const page = await context.newPage();
      await page.goto(address.startsWith("file:") ? address : pathToFileURL(address).href);
      await page.waitForSelector("main > *");
      return page;
    };
    await body(await open(path), open);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

export const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");
export const tab = (page, name) => page.locator("nav").getByText(name).click();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).first().click();
export const textOf = (page, selector = "main") => page.locator(selector).first().innerText();

/** Visits every part and every model, and returns all their text. */
export async function tour(page) {
  let text = "";
  for (const name of await page.locator("nav a").allInnerTexts()) {
    await tab(page, name);
    if (name.startsWith("Timeline")) await page.locator("canvas").press("ArrowRight");
    for (const button of await page.locator("[role=group] button").allInnerTexts()) {
      await press(page, button);
      text += await textOf(page);
    }
    text += await textOf(page);
  }
  assert.doesNotMatch(text, /\bundefined\b|\bNaN\b|\bnull\b|\[object/);
  return text;
}
