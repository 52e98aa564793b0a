// Ties each block and each dropped fragment to its place in the source, and keeps the two panes in step.

import { fetchPage, isShortcut } from "./site.js";
import * as source from "./source.js";

const LOAD_PAUSE = 150; // milliseconds without scrolling before another part is loaded
const MARKS = "[data-pe-element], [data-pe-removal]:not([data-pe-removal='-1'])";

const blocks = () => document.querySelector(".blocks");
const rowsOf = ({ element }) => +document.querySelector(`#block-${element} table`)?.dataset.rows;

/** The block, row or dropped fragment of a place, if the lists hold it. */
function nodeOf({ element, row, drop }) {
  const item = document.getElementById(drop ? `drop-${drop}` : `block-${element}`);
  return row && item?.matches(".Table") ? item.querySelector(`[data-row="${row}"]`) : item;
}

function placeOf(node) {
  const [kind, number] = node.closest(".item").id.split("-");
  return kind === "drop" ? { drop: +number } : { element: +number, row: +node.closest("[data-row]")?.dataset.row || undefined };
}

// Where this script last left each pane. A pane that is anywhere else was moved by the person.
const leftAt = new WeakMap();
const noteScroll = () => [blocks(), source.scroller()].forEach((pane) => pane && leftAt.set(pane, pane.scrollTop));
const wasMoved = (pane) => Math.abs(pane.scrollTop - (leftAt.get(pane) ?? 0)) > 1;

let linked = [];
let afterFrameLoad = null;

const fits = (node) => node.getBoundingClientRect().height < node.closest(".scrolled").clientHeight;

/** `isNew`: the selection came with the address, so it is shown in the middle of its pane. */
function select(node, { isNew = false } = {}) {
  const place = placeOf(node);
  document.querySelectorAll(".texts [aria-current]").forEach((each) => each.removeAttribute("aria-current"));
  for (const each of [node, node.closest(".item")]) each.setAttribute("aria-current", "true");
  const found = [...node.querySelectorAll("mark")];
  (found[0] ?? node).scrollIntoView({ block: isNew && fits(found[0] ?? node) ? "center" : "nearest" });
  if (!isNew && !document.getElementById("trial")) {
    const page = source.frame() ? undefined : document.querySelector(".turner [name=part]")?.value;
    history.replaceState(null, "", source.withPlace(location.href, { ...place, part: page }));
  }
  linked.forEach((mark) => mark.removeAttribute("data-pe-linked"));
  linked = source.marksOf(place, rowsOf(place));
  linked.forEach((mark) => mark.setAttribute("data-pe-linked", ""));
  source.markWords(linked, found.map((word) => word.textContent.replace(/^\p{P}+|\p{P}+$/gu, "")).filter(Boolean));
  if (linked.length) source.reveal(linked.map((mark) => mark.querySelector("pe-found")).find(Boolean) ?? linked[0]);
  else if (source.loadPartWith(place)) afterFrameLoad = () => select(node, { isNew: true });
  noteScroll();
}

let loading;

/** The node of a place, from the part of the text that holds it. */
async function loadNodeOf(place) {
  if (nodeOf(place)) return nodeOf(place);
  loading?.abort();
  loading = new AbortController();
  const page = await fetchPage(source.withPlace(location.href, place), loading.signal).catch(() => null);
  const texts = page?.querySelector(".texts");
  if (!texts) return null;
  texts.querySelectorAll("[aria-current]").forEach((each) => each.removeAttribute("aria-current"));
  if (place.drop) document.querySelector(".drops").replaceWith(texts.querySelector(".drops"));
  else document.querySelector(".texts .pane").replaceWith(texts.querySelector(".pane"));
  return nodeOf(place);
}

async function onSourceClick(event) {
  const mark = event.target.closest(MARKS);
  const node = mark && (await loadNodeOf(source.placeOf(mark)));
  if (node) select(node);
}

/** The first of some nodes, which are in order down the page, that reaches below `top`. */
function firstBelow(nodes, top) {
  let [low, high] = [0, nodes.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].getBoundingClientRect().bottom > top) high = middle;
    else low = middle + 1;
  }
  return nodes[low];
}

let pause;
const afterPause = (work) => {
  clearTimeout(pause);
  pause = setTimeout(work, LOAD_PAUSE);
};

/** The box around some marks or nodes. */
function extent(nodes) {
  const boxes = [nodes[0], nodes.at(-1)].map((node) => node.getBoundingClientRect());
  return { top: boxes[0].top, height: Math.max(boxes[1].bottom - boxes[0].top, 1) };
}

/** Scrolls `follower` so that it is as far into `to` as the leading pane is into `from`. */
function align(from, leaderTop, to, followerTop, follower) {
  const passed = Math.max((leaderTop - from.top) / from.height, 0);
  follower.scrollBy(0, to.top + passed * to.height - followerTop);
  noteScroll();
}

/** A place with its nodes on both sides. A row that the source does not tell apart stands for its whole table. */
function counterparts(place) {
  const marks = source.marksOf(place, rowsOf(place));
  const isWhole = place.row && rowsOf(place) > 1 && marks.length && marks.length === source.marksOf({ element: place.element }).length;
  return [nodeOf(isWhole && source.pane().matches(".screen") ? { element: place.element } : place), marks];
}

function followText() {
  const top = blocks().getBoundingClientRect().top;
  const first = firstBelow(blocks().querySelectorAll(".block:not(.Table), .block tr"), top);
  if (!first || !source.content()) return;
  const [node, marks] = counterparts(placeOf(first));
  if (marks.length) return align(extent([node]), top, extent(marks), source.view().top, source.scroller());
  afterPause(() => {
    if (source.loadPartWith(placeOf(first))) afterFrameLoad = followText;
  });
}

function followSource() {
  const { top } = source.view();
  const first = firstBelow(source.content().querySelectorAll("[data-pe-element]"), top);
  if (!first) return;
  const place = source.placeOf(first);
  const [node, marks] = counterparts(place);
  if (node && marks.length) {
    align(extent(marks), top, extent([node]), blocks().getBoundingClientRect().top, blocks());
  } else if (!node && source.frame()) {
    afterPause(async () => (await loadNodeOf(place)) && followSource());
  }
}

function onKey(event) {
  if (!isShortcut(event)) return;
  // By their places on the keyboard, which an Arabic or Persian layout does not change.
  const zoom = { Equal: 1, NumpadAdd: 1, Minus: -1, NumpadSubtract: -1, Digit0: 0 }[event.code];
  if (zoom !== undefined) zoomSource(zoom);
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

function zoomSource(step) {
  source.zoom(step);
  if (linked.length) source.reveal(linked[0]);
  noteScroll();
}

function showSelected() {
  const node = [...document.querySelectorAll(".texts [aria-current]")].at(-1);
  if (node) return select(node, { isNew: true });
  const first = document.querySelector(".block tr, .block:not(.Table)");
  const [mark] = first ? source.marksOf(placeOf(first), rowsOf(placeOf(first))) : [];
  if (mark) source.reveal(mark);
  noteScroll();
}

let attachedPage;

function onFrameLoad() {
  const page = source.content();
  if (page === attachedPage) return; // a page is complete a moment before its frame says that it has loaded
  attachedPage = page;
  source.frame().removeAttribute("aria-busy");
  source.prepareFrame();
  page.addEventListener("click", onSourceClick);
  page.addEventListener("keydown", onKey);
  page.addEventListener("scroll", () => wasMoved(source.scroller()) && followSource());
  source.fit();
  (afterFrameLoad ?? followSource)(); // with nothing waiting, the person turned to another part or sheet
  afterFrameLoad = null;
  document.dispatchEvent(new Event("sourceload"));
}

/** Call this when the panes are new. */
export function attach() {
  document.querySelector(".zoom")?.removeAttribute("hidden");
  const frame = source.frame();
  if (!frame) {
    source.fit();
    return showSelected();
  }
  afterFrameLoad = showSelected;
  frame.setAttribute("aria-busy", "true"); // it takes no click until its marks can answer one
  frame.addEventListener("load", onFrameLoad);
  const page = frame.contentDocument;
  if (page?.readyState === "complete" && page.URL !== "about:blank") onFrameLoad();
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  const node = event.target.closest(".item [data-row], .item");
  const zoom = event.target.closest(".zoom button");
  if (zoom) zoomSource(+zoom.value);
  else if (node) select(node);
  else onSourceClick(event);
});
// Scroll events do not bubble, and the panes may be replaced.
document.addEventListener(
  "scroll",
  ({ target }) => {
    if (target === blocks() && wasMoved(target)) followText();
    else if (target === source.scroller() && wasMoved(target)) followSource();
  },
  { capture: true },
);
addEventListener("resize", source.fit);
attach();
