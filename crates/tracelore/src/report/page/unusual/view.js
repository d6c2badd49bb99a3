// The unusual cases, grouped into findings, each beside the nearest normal case.

import { boxPlot } from "page/unusual/box-plot.js";
import { data, lanes } from "page/frame/data.js";
import { button, div, html, isolated } from "page/frame/dom.js";
import { count } from "page/frame/format.js";
import { adjust, go, setting, showAction } from "page/frame/state.js";

const CASES_AT_FIRST = 3;
const CASES_AT_A_TIME = 25;
/** Steps that are the same in both cases are shown this near to a difference, and folded beyond. */
const CONTEXT = 2;

/** @param {Lane} lane @param {Pairing} pairing */
function beside(lane, { name, columns, isExcerpt }) {
  const stands = (/** @type {Column} */ [own, normal, isOdd]) => isOdd || !own || !normal;
  const isShown = columns.map((_, at) => columns.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(stands));
  const row = (/** @type {0 | 1} */ side) =>
    columns.map((column, at) => {
      if (!isShown[at]) {
        const end = isShown.indexOf(true, at);
        return (
          (at === 0 || isShown[at - 1]) &&
          html("td", { class: "same" }, `${(end < 0 ? columns.length : end) - at} alike`)
        );
      }
      const [shown, isOdd] = [column[side], side === 0 && column[2]];
      const kind = isOdd ? "odd" : column[0] && column[1] ? undefined : "differs";
      return html(
        "td",
        { class: kind },
        isOdd && "▲ ",
        shown && isolated(shown[0]),
        shown?.[1] && html("small", {}, `after ${shown[1]}`),
      );
    });
  const part = isExcerpt ? "A stretch of " : "";
  return html(
    "div",
    { class: "beside", tabindex: 0, role: "group", "aria-label": `${lane.name} beside ${name}` },
    html(
      "table",
      {},
      html("tr", {}, html("th", {}, isExcerpt ? `${part}this case` : "This case"), ...row(0)),
      html("tr", {}, html("th", {}, `${part}${isExcerpt ? "n" : "N"}ormal `, isolated(name)), ...row(1)),
    ),
  );
}

/** @param {number} index */
function caseCard(index) {
  const [lane, pairing] = [lanes[index], data.pairings[index]];
  return div(
    "stack case",
    div(
      "row",
      html("p", { class: "grow" }, html("b", {}, isolated(lane.name)), `: ${lane.reason}.`),
      lane.count > 0 && button("Timeline", () => showAction(lane.odd[0] ?? lane.first)),
      button("Path", () => go({ tab: "normal", case: index })),
    ),
    pairing && beside(lane, pairing),
  );
}

/** @param {Finding} finding @param {number} at */
function findingCard({ kind, title, total, lanes: members }, at) {
  const [list, hidden] = [html("div"), total - members.length];
  const more = button("", () => show(CASES_AT_A_TIME), { class: "link" });
  const show = (/** @type {number} */ number) => {
    list.append(...members.slice(list.childElementCount, list.childElementCount + number).map(caseCard));
    more.textContent = `Show more (${count(members.length - list.childElementCount, "case")} left)`;
    more.hidden = list.childElementCount === members.length;
  };
  show(CASES_AT_FIRST);
  return html(
    "details",
    {
      class: "card",
      open: setting("finding")
        ? setting("finding") === String(at) || !data.findings.length
        : at === 0 || data.findings.every((other) => other.total === 1),
    },
    html(
      "summary",
      { click: () => adjust({ finding: at }) },
      html("b", {}, isolated(title)),
      " ",
      html("span", { class: "badge" }, kind),
      html("small", {}, ` ${count(total, "case")}`),
    ),
    list,
    more,
    hidden > 0 && html("p", { class: "faint" }, `The page has no room for ${count(hidden, "more case")}.`),
  );
}

function unusual() {
  const rare = [...lanes.keys()]
    .filter((lane) => lanes[lane].reason && !lanes[lane].unusual)
    .sort((one, other) => lanes[other].score - lanes[one].score);
  const lead = data.findings.length
    ? "Cases that are odd in the same way are grouped. Each is shown above the normal case that is most like it, with the differences marked."
    : "No case is odder than chance can explain.";
  return div(
    "stack",
    html("p", { class: "lead prose" }, lead),
    ...data.findings.map(findingCard),
    rare.length > 0 &&
      findingCard(
        { kind: "not flagged", title: "The rarest of the other cases", total: rare.length, lanes: rare },
        data.findings.length,
      ),
    div(
      "card stack",
      html("h2", {}, "How likely is each case?"),
      html(
        "p",
        { class: "prose" },
        "Each dot is a case, placed by how likely its order of events is, and ▲ is an unusual one. The box holds the middle half of the normal cases. A case that is odd only in its timing, or at one step of many, can lie inside the fence.",
      ),
      boxPlot(),
    ),
  );
}

export const tab = { name: "unusual", label: () => "Unusual cases", view: unusual };
