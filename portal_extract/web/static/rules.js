// Choosing a candidate for the main, and the preview of a rule as it is typed.

import { attach } from "./panes.js";
import { fetchPage } from "./site.js";
import * as source from "./source.js";

const TYPING_PAUSE = 250; // milliseconds
const trial = document.getElementById("trial");

function choose(selector) {
  if (trial) {
    trial.elements.main.value = selector;
    trial.elements.main.focus();
    preview();
  } else if (document.getElementById("try")) {
    location.assign(`${document.getElementById("try").href}?${new URLSearchParams({ main: selector })}`);
  }
}

/** Each outlined candidate also gets a button, so that it can be reached by keyboard. */
function listCandidates() {
  const list = document.querySelector(".candidates");
  const candidates = [...(source.frame()?.contentDocument?.querySelectorAll("[data-pe-selector]") ?? [])];
  if (!list || !candidates.length || source.frame().hasAttribute("aria-busy") || !(trial || document.getElementById("try"))) return;
  const buttons = candidates.map((candidate) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: candidate.dataset.peSelector });
    button.onclick = () => choose(candidate.dataset.peSelector);
    button.onfocus = button.onpointerenter = () => {
      candidates.forEach((each) => each.toggleAttribute("data-pe-linked", each === candidate));
      source.reveal(candidate);
    };
    return button;
  });
  list.replaceChildren("Choose the content:", ...buttons);
  list.hidden = false;
  source.content().onclick = (event) => buttons[candidates.indexOf(event.target.closest("[data-pe-selector]"))]?.click();
  source.fit();
}

let asking = new AbortController();
let pause;

/** The site reads the other pages in batches. Each answer has the totals so far, and a link to the next batch. */
async function showEffects(signal) {
  const effects = document.getElementById("effects");
  let link = effects?.querySelector("a[rel=next]");
  while (link) {
    const page = await fetchPage(link.getAttribute("href"), signal);
    const summary = page.querySelector("#effects .summary") ?? page.querySelector("[role=alert]");
    effects.querySelector(".summary").replaceWith(summary);
    effects.querySelector("ul").append(...page.querySelectorAll("#effects li"));
    link = summary.querySelector("a[rel=next]");
  }
}

function onFailure(error) {
  if (error.name !== "AbortError") document.getElementById("outcome").textContent = "The site does not answer.";
}

async function preview() {
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  const address = `?${new URLSearchParams(new FormData(trial))}`;
  document.querySelector(".panes").classList.add("outdated");
  try {
    const page = await fetchPage(address, signal);
    history.replaceState(null, "", address);
    const outcome = page.getElementById("outcome")?.children ?? page.querySelectorAll("[role=alert]");
    document.getElementById("outcome").replaceChildren(...outcome);
    document.getElementById("next-step").replaceChildren(...(page.getElementById("next-step")?.children ?? []));
    // While a selector is half typed, the last good preview stays, dimmed.
    if (page.querySelector(".pane")) {
      document.querySelector(".panes").replaceWith(page.querySelector(".panes"));
      attach();
    }
    await showEffects(signal);
  } catch (error) {
    onFailure(error);
  }
}

trial?.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(preview, TYPING_PAUSE);
});
document.addEventListener("sourceload", listCandidates);
listCandidates();
showEffects(asking.signal).catch(onFailure);
