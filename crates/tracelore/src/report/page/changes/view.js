// What differs from the baseline.

import { data } from "page/frame/data.js";
import { bar, div, html, isolated } from "page/frame/dom.js";
import { count } from "page/frame/format.js";

/** @param {Change} change */
function row({ from, event, isDelay, values, words, cases, sentence }) {
  const [rose, most] = [values[1] > values[0], Math.max(...values)];
  const how = isDelay ? (rose ? "slower" : "quicker") : rose ? "more often" : "less often";
  return html(
    "tr",
    { title: sentence },
    html("td", {}, isolated(from), " → ", isolated(event)),
    html("td", { class: "tight" }, `${rose ? "↑" : "↓"} ${how}`),
    ...[0, 1].map((side) =>
      html("td", { class: "tight" }, words[side], html("small", {}, ` in ${count(cases[side], "case")}`)),
    ),
    html("td", { class: "wide" }, bar(values[0] / most, "before"), bar(values[1] / most)),
  );
}

/** @param {string} title @param {string} guide @param {Change[]} listed */
function table(title, guide, listed) {
  const heads = ["Step", "Change", "Baseline", "This log", "Baseline above, this log below"].map((head) =>
    html("th", {}, head),
  );
  return (
    listed.length > 0 &&
    div(
      "card stack",
      html("h2", {}, title),
      html("p", {}, guide),
      html("table", { class: "list" }, html("tr", {}, ...heads), ...listed.map(row)),
    )
  );
}

function changes() {
  const { total, listed } = data.changes ?? { total: 0, listed: [] };
  const lead = total
    ? `${count(total, "difference")} from the baseline ${total === 1 ? "is" : "are"} beyond chance. The clearest come first.`
    : "No step or delay differs from the baseline by more than chance.";
  return div(
    "stack",
    html("p", { class: "lead" }, lead),
    table(
      "How often",
      "The share of the times that the first event was followed by the second.",
      listed.filter((change) => !change.isDelay),
    ),
    table(
      "How long",
      "The typical delay from the first event to the second.",
      listed.filter((change) => change.isDelay),
    ),
    total > listed.length &&
      html("small", {}, `The page leaves out ${total - listed.length}; tracelore compare lists them all.`),
  );
}

export const tab = { name: "changes", label: () => data.changes !== null && "What changed", view: changes };
