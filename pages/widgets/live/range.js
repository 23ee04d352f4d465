// A slider's elements, as `slider.described` describes them.
import { html } from "./dom.js";

/** `onmove` gets the word of each stop that the thumb reaches. */
export function range(onmove) {
  let options = [], taken;
  const [name, value] = [html("span"), html("b")];
  const say = () => {
    value.textContent = options[input.value][1];
    input.setAttribute("aria-valuetext", value.textContent);
  };
  const oninput = () => {
    say();
    onmove(options[input.value][0]);
  };
  // A finger that lands on the track moves the thumb, even if it turns out to be scrolling the page.
  const onpointercancel = () => {
    if (input.value === taken) return;
    input.value = taken;
    oninput();
  };
  const input = html("input", { type: "range", oninput, onpointerdown: () => (taken = input.value), onpointercancel });
  const show = (described) => {
    options = described.options;
    name.replaceChildren(described.label, described.note ? html("i", {}, ` · ${described.note}`) : "");
    input.max = options.length - 1;
    input.value = options.findIndex(([word]) => word === described.value);
    input.setAttribute("aria-label", described.label);
    input.setAttribute("aria-description", described.help);
    say();
  };
  return { heading: html("span", {}, name, value), input, show };
}
