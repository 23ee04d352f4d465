// A slider. Beside a verdict, it fetches and paints the result of each stop while it is still held. Streamlit hears of
// the move only after that, because its redraw keeps the browser busy for longer than a small run takes.
import { html, painted } from "./dom.js";
import * as parts from "./parts.js";
import { range } from "./range.js";

const AT_ONCE = 200; // milliseconds. A result that takes longer has the old one marked meanwhile.
const mounted = new WeakMap();

class Slider {
  constructor(parent) {
    Object.assign(this, { serial: 0, range: range((word) => this.move(word)) });
    const { heading, input } = this.range;
    this.help = html("span", { role: "tooltip" });
    heading.append(html("span", { class: "hl-help", tabindex: 0, role: "img", "aria-label": "Help" }, "?", this.help));
    parent.append(html("div", { class: "hl-slider" }, heading, input));
    input.onkeydown = () => (this.keyIsDown = true);
    input.onchange = () => this.keyIsDown || this.release(); // each repeat of a held key is a change
    // A thumb that is put back where it was makes no change, but the server has followed it.
    for (const event of ["pointerup", "touchend", "keyup", "blur"]) input.addEventListener(event, () => this.release());
  }

  update({ data, setStateValue }) {
    const behind = data.tab === this.data?.tab && data.serial < this.serial;
    Object.assign(this, { data, setStateValue });
    if (behind || this.held) return; // the user has moved on
    this.serial = data.serial;
    this.range.show(data);
    this.help.textContent = data.help;
  }

  move(word) {
    Object.assign(this, { word, held: true, serial: this.serial + 1 });
    if (!this.asking) this.ask(); // one at a time, or a drag would start a run for every stop that it passes
  }

  async release() {
    this.keyIsDown = false;
    if (!this.held) return;
    this.held = false;
    const { word, serial } = this;
    if (this.asked !== serial) this.ask();
    await this.asking;
    if (serial === this.serial) this.setStateValue("move", { value: { word, serial } }); // a trigger can get lost
  }

  ask() {
    if (!parts.has("verdict")) return;
    const serial = (this.asked = this.serial);
    this.asking = this.fetchAndPaint(serial).finally(() => {
      if (this.asked !== serial) return;
      this.asking = null;
      if (this.serial !== serial) this.ask();
    });
  }

  async fetchAndPaint(serial) {
    const query = new URLSearchParams({ slider: this.data.key, word: this.word, serial });
    const request = { method: "POST", headers: { "Halflabel-Tab": this.data.tab } };
    const markOld = () => this.asked === serial && parts.change({ part: "verdict", age: "old" });
    const timer = setTimeout(markOld, AT_ONCE);
    const answer = await fetch(new URL(`first-look?${query}`, document.baseURI), request)
      .then((response) => response.json())
      .catch(() => null); // Streamlit's redraw does without it
    clearTimeout(timer);
    if (!answer) return markOld();
    if (this.asked !== serial) return;
    await Promise.all(answer.map(parts.change));
    await painted();
  }
}

export default function update(component) {
  const parent = component.parentElement;
  if (!mounted.has(parent)) mounted.set(parent, new Slider(parent));
  mounted.get(parent).update(component);
}
