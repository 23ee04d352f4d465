// The controls, drawn from their description. Each only changes words of the address, through `change`.

import { html } from "./dom.js";

export function choice({ name, label, options, value }, change) {
  return html("div", { class: `choice ${name}`, role: "radiogroup", "aria-label": label }, options.map(([word, shown]) =>
    html("label", {}, html("input", { type: "radio", name, checked: word === value, onchange: () => change(word) }), html("span", {}, shown))));
}

export function slider({ label, help, options, value }, change) {
  const place = options.findIndex(([word]) => word === value), shown = html("b", {}, options[place][1]);
  const input = html("input", {
    type: "range", min: 0, max: options.length - 1, value: place, "aria-label": label, "aria-valuetext": options[place][1],
    oninput: () => {
      const [word, said] = options[input.value];
      shown.textContent = said;
      input.setAttribute("aria-valuetext", said);
      change(word);
    },
  });
  return html("label", { class: "slider", title: help }, html("span", {}, html("span", {}, label), shown), input);
}

export const button = (label, onclick, kind = "") => html("button", { type: "button", class: kind, onclick }, label);
