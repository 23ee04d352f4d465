// The controls, drawn from their description. Each only changes words of the address, through `change`.

import { html } from "../dom.js";
import { range } from "../range.js";

export function choice({ name, label, options, value }, change) {
  return html("div", { class: `choice ${name}`, role: "radiogroup", "aria-label": label }, options.map(([word, shown]) =>
    html("label", {}, html("input", { type: "radio", name, checked: word === value, onchange: () => change(word) }), html("span", {}, shown))));
}

export function slider(described, change) {
  const { heading, input, show } = range(change);
  show(described);
  return html("label", { class: "slider", title: described.help }, heading, input);
}

export const button = (label, onclick, kind = "") => html("button", { type: "button", class: kind, onclick }, label);
