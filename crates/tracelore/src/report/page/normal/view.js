// Normal behaviour: three drawings, each with a slider for its detail, its delays, and one case's path.

import { actions, actionsOfLane, data, lanes, nameOf, noun } from "page/frame/data.js";
import { bar, choice, copyOf, div, html, isolated, refill } from "page/frame/dom.js";
import { count } from "page/frame/format.js";
import { adjust, index, setting } from "page/frame/state.js";

const TITLES = { chain: "What follows what", automaton: "Situations", hmm: "Hidden phases" };
const GUIDES = {
  chain: `Each box is an ${noun}, and each arrow says how often another comes next${data.clock ? " and after what typical delay" : ""}.`,
  automaton: `Each box is a situation that a case can be in, and each arrow is an ${noun} that leads on from it${data.clock ? "; “over” or “up to” means that the delay decides where" : ""}.`,
  hmm: `Each box is a phase that the log does not name, with the ${noun}s that it gives rise to, and each arrow says how often one leads to another.`,
};
const LISTED_CASES = 500;

/** The drawing of one level. @param {Figure} figure @param {number} level */
function drawingOf(figure, level) {
  const before = data.figures
    .slice(0, data.figures.indexOf(figure))
    .reduce((sum, other) => sum + other.levels.length, 0);
  return copyOf(document.querySelectorAll("template.drawing")[before + level]);
}

/** Lights the path of `lane`, and says how much of it is drawn. @param {Element} drawing @param {Figure} figure @param {Edge[]} edges @param {Lane} lane */
function light(drawing, figure, edges, lane) {
  const steps = actionsOfLane(lane).filter((action) => actions.phase[action] >= 0);
  let [from, drawn] = [0, 0];
  const take = (/** @type {string} */ selector) =>
    drawing.querySelectorAll(selector).forEach((part) => part.classList.add("taken"));
  const between = (/** @type {number} */ to) => edges.filter((edge) => edge.from === from && edge.to === to);
  take('[data-node="0"]');
  for (const action of steps) {
    const to = figure.nodes.findIndex(({ state }) => state === figure.states[action]);
    if (between(to).some(({ label }) => ["", nameOf(action), figure.otherTypes].includes(label))) {
      take(`[data-edge="${from} ${to}"]`);
      drawn++;
    }
    take(`[data-node="${to}"]`);
    from = to;
  }
  const end = figure.nodes.findIndex(({ state }, node) => node > 0 && state === null);
  if (between(end).length) take(`[data-edge="${from} ${end}"], [data-node="${end}"]`);
  drawing.querySelector("svg")?.classList.add("lit");
  const rest = drawn < steps.length ? " The others are too rare for this level of detail." : "";
  return `The drawing has ${drawn} of its ${count(steps.length, "step")}.${rest}`;
}

/** @param {Histogram} histogram */
function bars({ median, bins }) {
  const counts = bins.map((bin) => bin.count);
  const [total, most] = [counts.reduce((sum, part) => sum + part), Math.max(...counts)];
  const rows = bins.flatMap((bin) => [
    html("span", { class: "faint" }, bin.label),
    html("div", { title: count(bin.count, "time") }, bin.count > 0 && bar(bin.count / most)),
    html("span", {}, bin.share),
  ]);
  return [html("small", {}, `The median of ${count(total, "delay")} is ${median}.`), div("bars", ...rows)];
}

/** The histograms of the edges that are drawn as one arrow. @param {Figure} figure @param {Edge[]} edges @param {string} ends */
function histograms({ nodes }, edges, ends) {
  return edges
    .filter(({ from, to }) => `${from} ${to}` === ends)
    .map(({ from, to, label, detail, delays }) => {
      const name = label
        ? [isolated(label), ` in situation ${nodes[from].label}`]
        : [isolated(nodes[from].label), " → ", isolated(nodes[to].label)];
      return div(
        "stack",
        html("p", {}, html("b", {}, ...name), html("br"), html("small", {}, detail)),
        ...(delays ? bars(delays) : [html("small", {}, "This step has no delays.")]),
      );
    });
}

/** How much of the model a level shows. @param {Figure} figure @param {Level} level */
function caption({ name, about, transitions }, { edges, share }) {
  const steps = name === "hmm" ? "steps that have a chance of 1% or more" : "steps";
  const drawn =
    edges === transitions
      ? `All ${steps} are drawn.`
      : `${edges} of its ${transitions.toLocaleString("en")} ${steps} are drawn, by following the busiest from the start. They carry ${share} of the traffic.`;
  return `${about[0].toUpperCase()}${about.slice(1)}. ${drawn} Thicker arrows are busier.`;
}

/** @param {Figure} figure @param {Element} drawing @param {Edge[]} edges */
function delayPanel(figure, drawing, edges) {
  const panel = div("stack");
  const choose = (/** @type {string} */ ends) => {
    drawing
      .querySelectorAll("[data-edge]")
      .forEach((part) => part.classList.toggle("chosen", part.getAttribute("data-edge") === ends));
    refill(panel, ...histograms(figure, edges, ends));
  };
  drawing.querySelector("svg")?.setAttribute("role", "group");
  for (const part of drawing.querySelectorAll("[data-edge]")) {
    for (const name of ["click", "focus"])
      part.addEventListener(name, () => choose(part.getAttribute("data-edge") ?? ""));
    if (part.querySelector("text")) part.setAttribute("tabindex", "0");
  }
  const first = edges.find((edge) => edge.from > 0 && edge.delays) ?? edges[0];
  if (first) choose(`${first.from} ${first.to}`);
  return div(
    "card stack delays",
    html("h3", {}, "How long it takes"),
    panel,
    html("small", {}, "Click another arrow to see its delays."),
  );
}

function normal() {
  const [view, body] = [div("stack"), div("split")];
  const draw = () => {
    const figure = data.figures.find(({ name }) => name === setting("model")) ?? data.figures[0];
    const enough = figure.levels.findIndex((level, at) => level.isEnough || at === 3);
    const detail = () => index("detail", figure.levels.length) ?? (enough < 0 ? figure.levels.length - 1 : enough);
    const chosen = () => lanes[index("case", lanes.length) ?? -1];
    const drawBody = () => {
      const [level, drawing, lane] = [figure.levels[detail()], div("drawing", drawingOf(figure, detail())), chosen()];
      const picture = drawing.querySelector("svg");
      // Drawings keep pace with the text, which grows on a projector, and shrink only so far.
      const width = Number(picture?.getAttribute("width")) / 13;
      picture?.setAttribute("style", `width:${width}rem;min-width:${0.62 * width}rem`);
      const edges = figure.edges.slice(0, level.edges);
      const path =
        lane &&
        div(
          "card stack path",
          html("h3", {}, "The path of ", isolated(lane.name)),
          html("p", {}, light(drawing, figure, edges, lane)),
          lane.unusual && html("small", {}, `▲ ${lane.reason}.`),
        );
      refill(
        body,
        html("figure", { class: "card stack" }, html("figcaption", {}, caption(figure, level)), drawing),
        div("stack sticky", path, figure.edges.some((edge) => edge.delays) && delayPanel(figure, drawing, edges)),
      );
    };
    const change = (/** @type {import("page/frame/state.js").Changes} */ changes, /** @type {() => void} */ redraw) => {
      adjust(changes);
      redraw();
    };
    const named = [...lanes].sort((one, other) => other.score - one.score).slice(0, LISTED_CASES);
    const findCase = (/** @type {string} */ name) => lanes.findIndex((lane) => lane.name === name);
    drawBody();
    refill(
      view,
      div(
        "card stack",
        div(
          "row",
          choice(
            "Model",
            data.figures.map(({ name }) => [name, TITLES[name]]),
            figure.name,
            (model) => change({ model, detail: null }, draw),
          ),
          div("grow"),
          figure.levels.length > 1 &&
            html(
              "label",
              { class: "row" },
              "Detail",
              html("input", {
                type: "range",
                min: 0,
                max: figure.levels.length - 1,
                value: detail(),
                input: (event) => change({ detail: event.target.value }, drawBody),
              }),
            ),
          html("input", {
            type: "search",
            list: "cases",
            value: chosen()?.name,
            placeholder: "Light the path of a case",
            "aria-label": "Light the path of a case",
            input: (event) =>
              change({ case: findCase(event.target.value) < 0 ? null : findCase(event.target.value) }, drawBody),
          }),
          html(
            "datalist",
            { id: "cases" },
            ...named.map((lane) => html("option", { value: lane.name }, lane.unusual && "unusual")),
          ),
        ),
        html("p", {}, GUIDES[figure.name]),
      ),
      body,
    );
  };
  draw();
  return view;
}

export const tab = { name: "normal", label: () => "Normal behaviour", view: normal };
