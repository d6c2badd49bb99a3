// The frame of the page, and which view is in it.

import { data } from "page/frame/data.js";
import { button, div, html, isolated, refill } from "page/frame/dom.js";
import { pinnedView, slides, unsavedWarning } from "page/opening/view.js";
import { pins } from "page/frame/pins.js";
import { address, go, setting, start } from "page/frame/state.js";
import { tabs } from "page/tabs.js";

const TABS = [
  ...tabs,
  { name: "pinned", label: () => `Pinned (${pins().pinned.length})`.replace(" (0)", ""), view: pinnedView },
].filter((tab) => tab.label());

const [nav, main, printed] = [
  html("nav", { "aria-label": "Parts" }),
  html("main", { tabindex: -1 }),
  html("div", { id: "slides" }),
];
const darkness = matchMedia("(prefers-color-scheme: dark)");
const currentTab = () => TABS.find((tab) => tab.name === setting("tab")) ?? TABS[0];
const isDark = () => (setting("theme") ? setting("theme") === "dark" : darkness.matches);

function drawNav() {
  const link = (/** @type {(typeof TABS)[number]} */ tab) => {
    const click = (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go({ tab: tab.name });
    };
    return html(
      "a",
      {
        href: address({ tab: tab.name }),
        "aria-current": tab === currentTab() && "page",
        "data-key": `tab ${tab.name}`,
        click,
      },
      tab.label(),
    );
  };
  const theme = button(isDark() ? "Light" : "Dark", () => go({ theme: isDark() ? "light" : "dark" }), {
    "data-key": "theme",
  });
  refill(nav, ...TABS.map(link), div("row grow end", theme));
}

function draw() {
  const hadFocus = main.contains(document.activeElement);
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  drawNav();
  main.replaceChildren(currentTab().view());
  scrollTo(0, 0);
  if (hadFocus) main.focus({ preventScroll: true });
}

document
  .getElementById("app")
  ?.append(
    html("header", {}, html("h1", { title: data.title }, "Debrief of ", isolated(data.title)), nav),
    unsavedWarning(),
    main,
    printed,
  );
addEventListener("notes", drawNav);
addEventListener("beforeprint", () => printed.replaceChildren(slides()));
addEventListener("afterprint", () => printed.replaceChildren());
darkness.addEventListener("change", draw);
start(draw);
