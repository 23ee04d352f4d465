// A slider. Beside a verdict, it fetches and paints the result of each stop while it is still held. Streamlit hears of
// the move only after that, because its redraw keeps the browser busy for longer than a small run takes.
import { html, painted } from "./dom.js";
import * as parts from "./parts.js";
import { range } from "./range.js";

const AT_ONCE = 200; // milliseconds. A result that takes longer has the old one marked meanwhile.
const PATIENCE = 400; // the longest that Streamlit waits to hear of a release
const TIMEOUT = 5000; // well past the server's own
const mounted = new WeakMap();

class Slider {
  constructor(parent) {
    Object.assign(this, { serial: 0, range: range((word) => this.move(word)) });
    const { heading, input } = this.range;
    this.help = html("span", { role: "tooltip" });
    heading.append(html("span", { class: "hl-help", tabindex: 0, role: "img" }, "?", this.help));
    parent.append(html("div", { class: "hl-slider" }, heading, input));
    input.onkeydown = () => (this.keyIsDown = true);
    input.onchange = () => this.keyIsDown || this.release(); // each repeat of a held key is a change
    // A thumb that is put back where it was makes no change, but the server has followed it.
    for (const event of ["pointerup", "touchend", "keyup", "blur"]) input.addEventListener(event, () => this.release());
  }

  update({ data, setStateValue }) {
    const before = this.data;
    Object.assign(this, { data, setStateValue });
    if (this.held) return;
    if (data.tab !== before?.tab) {
      // A server that was started again has not heard the last move.
      if (before?.serial < this.serial) return this.tell(++this.serial);
    } else if (data.serial < this.serial) return; // the user has moved on
    this.serial = data.serial;
    this.range.show(data);
    this.help.textContent = data.help;
    this.help.parentElement.ariaLabel = `Help for ${data.label}`;
  }

  move(word) {
    Object.assign(this, { word, held: true, serial: this.serial + 1 });
    if (!this.asking) this.ask(); // one at a time, or a drag would start a run for every stop that it passes
  }

  async release() {
    this.keyIsDown = false;
    if (!this.held) return;
    this.held = false;
    const { serial } = this;
    if (this.asked !== serial) this.ask();
    // A slow result must not hold up the address, the progress bar and Cancel. It then needs a redraw after it too.
    const tell = (early) => serial === this.serial && this.tell(serial, early);
    const timer = setTimeout(tell, PATIENCE, true);
    await this.asking;
    clearTimeout(timer);
    tell(false);
  }

  // As a state, which goes with every redraw. A trigger is lost if its redraw is cut short.
  tell(serial, early) {
    this.setStateValue("move", { value: { word: this.word, serial, early } });
  }

  ask() {
    if (!this.data.followed || !parts.has("verdict")) return;
    const serial = (this.asked = this.serial);
    const markOld = () => this.asked === serial && parts.change({ part: "verdict", age: "old" });
    const timer = setTimeout(markOld, AT_ONCE);
    this.asking = this.fetchAndPaint(serial, timer)
      .catch(() => "nothing") // Streamlit's redraw does without it
      .then((outcome) => {
        clearTimeout(timer);
        if (outcome !== "painted") markOld();
        if (this.asked !== serial) return;
        this.asking = null;
        if (this.serial !== serial || (this.held && outcome === "working")) this.ask();
      });
  }

  async fetchAndPaint(serial, timer) {
    const query = new URLSearchParams({ slider: this.data.key, word: this.word, serial });
    const request = { method: "POST", headers: { "Halflabel-Tab": this.data.tab }, signal: AbortSignal.timeout(TIMEOUT) };
    const answer = await (await fetch(new URL(`first-look?${query}`, document.baseURI), request)).json();
    if (!answer.parts || this.asked !== serial) return answer.working ? "working" : "nothing";
    clearTimeout(timer);
    await Promise.all(answer.parts.map(parts.change));
    await painted();
    return "painted";
  }
}

export default function update(component) {
  const parent = component.parentElement;
  if (!mounted.has(parent)) mounted.set(parent, new Slider(parent));
  mounted.get(parent).update(component);
}
