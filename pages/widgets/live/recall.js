// A slider that is let go at an earlier setting shows that result at once, without waiting for the server.
// The server names those settings with each redraw, and its next redraw always has the last word.
import { preview } from "./chart.js";

let earlier = []; // those that are one slider's move away
let held = null; // the slider under the pointer
let watcher = null;
let undo = [];

function takeBack() {
  for (const step of undo.splice(0)) step();
}

function forget() {
  watcher?.disconnect();
  takeBack();
  earlier = [];
}

export default function update({ data }) {
  forget();
  earlier = data.earlier;
  return forget;
}

function showVerdict({ tone, score, headline, sentence }) {
  const shown = document.querySelector(".hl-verdict");
  const copy = Object.assign(shown.cloneNode(true), { className: `hl-verdict ${tone}` });
  copy.querySelector("mark")?.remove();
  copy.querySelector(".hl-score b").textContent = score;
  copy.querySelector("h3").textContent = headline;
  copy.querySelector(".hl-sentence").textContent = sentence;
  shown.replaceWith(copy);
  return () => copy.replaceWith(shown); // which does nothing once Streamlit has drawn a verdict of its own
}

function recall(slider, results) {
  const [label, value] = ["aria-label", "aria-valuetext"].map((name) => slider.getAttribute(name));
  const found = results.find((result) => result.label === label && result.value === value);
  takeBack();
  if (found) undo = [showVerdict(found.verdict), ...Object.entries(found.figures).map((pair) => preview(...pair))];
}

function released({ target }) {
  if (!held && !target.closest?.("button, input, label, [role=option]")) return;
  const [slider, results] = [held, earlier];
  earlier = []; // any control may change a setting, and the list then holds no longer
  watcher?.disconnect();
  if (!slider || !results.length) return;
  recall(slider, results);
  // After a quick flick, the slider learns its value a moment later.
  watcher = new MutationObserver(() => recall(slider, results));
  watcher.observe(slider, { attributeFilter: ["aria-valuetext"] });
}

addEventListener("pointerdown", ({ target }) => (held = target.closest?.(".stSlider")?.querySelector("input")), true);
addEventListener("pointerup", released, true);
addEventListener("keydown", () => (earlier = []), true);
