// How the log was read, and how the page was made.

import { data, noun } from "page/frame/data.js";
import { bar, copyOf, div, html, isolated } from "page/frame/dom.js";
import { count } from "page/frame/format.js";

/** @param {string} title @param {import("page/frame/dom.js").Child[]} children */
const section = (title, ...children) => div("card stack", html("h2", {}, title), ...children);

function method() {
  const [curves, unlisted] = [
    copyOf(document.querySelector("template.curves")),
    data.typeTotal - data.typeCounts.length,
  ];
  const facts = data.masked ? [...data.facts, ["Secrets", data.masked]] : data.facts;
  const typeRow = (/** @type {[string, number]} */ [name, events]) =>
    html(
      "tr",
      {},
      html("td", {}, isolated(name)),
      html("td", { class: "tight" }, events.toLocaleString("en")),
      html("td", { class: "wide" }, bar(events / data.typeCounts[0][1])),
    );
  return div(
    "stack",
    section(
      "How the log was read and judged",
      html("dl", {}, ...facts.flatMap(([heading, text]) => [html("dt", {}, heading), html("dd", {}, text)])),
    ),
    section(
      "What this page leaves out",
      html("p", { class: "prose" }, data.leftOut.join(" ") || `Nothing: it holds every case and ${noun}.`),
    ),
    data.command &&
      section(
        "To repeat it",
        html("p", {}, "From the folder that holds the files, under these names:"),
        html("code", {}, data.command),
      ),
    curves &&
      section(
        "How many hidden phases?",
        html(
          "p",
          { class: "prose" },
          "Each number was tried on cases that were held out of its training. The smallest that does about as well as the best was chosen.",
        ),
        div("drawing", curves),
      ),
    section(
      `Types of ${noun}`,
      html("table", { class: "list prose" }, ...data.typeCounts.map(typeRow)),
      unlisted > 0 && html("small", {}, `And ${count(unlisted, "rarer type")}.`),
    ),
  );
}

export const tab = { name: "method", label: () => "Method", view: method };
