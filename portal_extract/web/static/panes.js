// Ties each block and each dropped fragment to its place in the source, and previews selectors as they are typed.

import { fetchPage, isShortcut } from "./site.js";

const SCREEN_WIDTH = 1280;
const TYPING_PAUSE = 250; // milliseconds
const LINKED = `[data-pe-linked][data-pe=kept] { background: #3b8cff55 !important }
  [data-pe-linked][data-pe-removal] { outline: 3px solid #1559b7 !important }`;

const frame = () => document.querySelector(".source iframe");
const trial = document.getElementById("trial");

/** The places in the source of an item of the lists. Items count from 1, and the marks of a frame from 0. */
function placesOf(item) {
  const [kind, number] = item.id.split("-");
  const attribute = kind === "block" ? "data-pe-element" : "data-pe-removal";
  const framed = frame()?.contentDocument?.querySelectorAll(`[${attribute}="${number - 1}"]`);
  return [...(framed ?? document.querySelectorAll(`[data-mark="${item.id}"]`))];
}

let linked = [];

function select(item) {
  document.querySelector(".item[aria-current]")?.removeAttribute("aria-current");
  item.setAttribute("aria-current", "true");
  item.scrollIntoView({ block: "nearest" });
  linked.forEach((place) => place.removeAttribute("data-pe-linked"));
  linked = placesOf(item);
  linked.forEach((place) => place.setAttribute("data-pe-linked", ""));
  reveal(linked[0]);
}

/** Scrolls the source alone: scrollIntoView would move the page around it too. */
function reveal(place) {
  if (!place) return;
  const view = frame()?.contentWindow ?? document.querySelector(".source");
  const { top, bottom } = frame() ? { top: 0, bottom: view.innerHeight } : view.getBoundingClientRect();
  const box = place.getBoundingClientRect();
  if (box.top < top || box.bottom > bottom) view.scrollBy(0, box.top - top - (bottom - top) / 3);
}

/** A page keeps its desktop layout, and is scaled so that its content fills the pane. */
function fit() {
  const pane = document.querySelector(".source.screen");
  const page = frame()?.contentDocument;
  if (!pane || !page) return;
  const boxes = [...page.querySelectorAll("[data-pe=main], [data-pe=candidate]")]
    .map((content) => content.getBoundingClientRect())
    .filter((box) => box.width);
  const left = boxes.length ? Math.min(...boxes.map((box) => box.left)) : 0;
  const right = boxes.length ? Math.max(...boxes.map((box) => box.right)) : SCREEN_WIDTH;
  const scale = Math.min(pane.clientWidth / Math.min(right - left + 16, SCREEN_WIDTH), 1);
  frame().style.transform = `scale(${scale})`;
  frame().style.height = `${pane.clientHeight / scale}px`;
  pane.scrollLeft = ((left + right) / 2) * scale - pane.clientWidth / 2;
}

function onSourceClick(event) {
  const mark = event.target.closest("[data-pe-element], [data-pe-removal], [data-pe-selector]");
  if (!mark) return;
  const { peElement, peRemoval, peSelector } = mark.dataset;
  if (peSelector) return choose(peSelector);
  const item = document.getElementById(peElement ? `block-${+peElement + 1}` : `drop-${+peRemoval + 1}`);
  if (item) select(item);
  else if (peElement) location.search = withArgument("element", +peElement + 1);
}

function withArgument(name, value) {
  const query = new URLSearchParams(location.search);
  query.delete("part");
  query.set(name, value);
  return query;
}

function choose(selector) {
  if (trial) {
    trial.elements.main.value = selector;
    preview();
  } else if (document.getElementById("try")) {
    location.assign(`${document.getElementById("try").href}?${new URLSearchParams({ main: selector })}`);
  }
}

function onKey(event) {
  if (!isShortcut(event)) return;
  // By their places on the keyboard, which an Arabic or Persian layout does not change.
  const turn = { KeyN: "next", KeyP: "prev" }[event.code];
  if (turn) document.querySelector(`.turner [rel=${turn}]`)?.click();
  const step = { KeyJ: 1, KeyK: -1 }[event.code];
  if (!step) return;
  const items = [...document.querySelectorAll(".item")];
  const next = items[items.findIndex((item) => item.hasAttribute("aria-current")) + step];
  if (next) {
    select(next);
    next.focus({ preventScroll: true });
  }
}

function showSelected() {
  const item = document.querySelector(".item[aria-current]");
  if (item) select(item);
}

function onFrameLoad() {
  const page = frame().contentDocument;
  page.head.append(Object.assign(page.createElement("style"), { textContent: `@layer pe { ${LINKED} }` }));
  page.addEventListener("click", onSourceClick);
  page.addEventListener("keydown", onKey);
  fit();
  reveal(page.querySelector("[data-pe=kept]"));
  showSelected();
}

function attach() {
  showSelected();
  if (!frame()) return;
  frame().addEventListener("load", onFrameLoad);
  const page = frame().contentDocument;
  if (page?.readyState === "complete" && page.URL !== "about:blank") onFrameLoad();
}

let asking, pause;

async function preview() {
  asking?.abort();
  asking = new AbortController();
  const address = `?${new URLSearchParams(new FormData(trial))}`;
  document.querySelector(".panes").classList.add("outdated");
  let page;
  try {
    page = await fetchPage(address, asking.signal);
  } catch (error) {
    if (error.name !== "AbortError") document.getElementById("outcome").textContent = "The site does not answer.";
    return;
  }
  history.replaceState(null, "", address);
  const outcome = page.getElementById("outcome")?.children ?? page.querySelectorAll("[role=alert]");
  document.getElementById("outcome").replaceChildren(...outcome);
  // While a selector is half typed, the last good preview stays, dimmed.
  if (page.querySelector(".pane")) {
    document.querySelector(".panes").replaceWith(page.querySelector(".panes"));
    attach();
  }
}

trial?.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(preview, TYPING_PAUSE);
});
document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  const mark = event.target.closest("[data-mark]");
  const item = mark ? document.getElementById(mark.dataset.mark) : event.target.closest(".item");
  if (mark) event.preventDefault();
  if (item) select(item);
});
addEventListener("resize", fit);
attach();
