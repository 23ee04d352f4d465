// A slider that is let go at an earlier setting shows that result at once, without waiting for the server.
// The server names those settings with each redraw, and its next redraw always has the last word.
import { preview } from "./chart.js";

let earlier = []; // those that are one slider's move away
let held = null; // the slider under the pointer
let undo = [];

function forget() {
  for (const step of undo) step();
  [earlier, undo] = [[], []];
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

function released() {
  const says = (name) => held?.getAttribute(name);
  const found = earlier.find(({ label, value }) => label === says("aria-label") && value === says("aria-valuetext"));
  earlier = []; // any click may change a setting, and the list then holds no longer
  if (found) undo = [showVerdict(found.verdict), ...Object.entries(found.figures).map((pair) => preview(...pair))];
}

addEventListener("pointerdown", ({ target }) => (held = target.closest?.(".stSlider")?.querySelector("input")), true);
addEventListener("pointerup", released, true);
addEventListener("keydown", () => (earlier = []), true);
