// The playground. Python sends a whole film, so Play and the scrubber need no round trip. Any other control changes
// the words of the address, and gets a new film for them.

import { button, choice, slider } from "./controls.js";
import { curve } from "./curve.js";
import { html, painted } from "../dom.js";
import { insets } from "./insets.js";
import { legend } from "./legend.js";
import { Panel } from "./panel.js";

const CLICKS = ["give", "remove", "wrong"];
const TOOLS = { name: "tool", label: "A click on a point", options: [["label", "gives or removes its label"], ["wrong", "makes it wrong"]] };
const mounted = new WeakMap();
const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

class Playground {
  constructor(parent) {
    Object.assign(this, { serial: 0, tool: "label", place: 0, shownInsets: [] });
    const pick = (row, shifted) => this.pick(row, shifted);
    this.without = new Panel("without", row => this.explain(row, false), pick);
    this.with = new Panel("with", row => this.explain(row, true), pick);
    this.parts = Object.fromEntries(["top", "sliders", "lesson", "insets", "curve"].map(name => [name, html("div", { class: name })]));
    this.legend = html("ul", { class: "legend" });
    this.steps = html("ol", { class: "steps" });
    this.says = html("p", { class: "says", "aria-live": "polite" });
    this.playButton = button("", () => (this.timer ? this.pause() : this.play()), "play");
    this.scrubber = html("input", { type: "range", min: 0, "aria-label": "Frame", oninput: () => this.pause(+this.scrubber.value) });
    const step = button("Step", () => this.pause((this.place + 1) % this.film.frames.length));
    const { top, sliders, lesson } = this.parts;
    this.root = html("div", { class: "playground" }, top, sliders, lesson,
      html("div", { class: "pictures" }, this.without.element, this.with.element, this.parts.insets), this.legend,
      html("div", { class: "below" },
        html("div", { class: "story" }, html("div", { class: "transport" }, this.playButton, step, this.scrubber), this.steps, this.says),
        this.parts.curve));
    parent.append(this.root);
  }

  update({ data, setTriggerValue }) {
    const sameStory = this.data?.story === data.story, atEnd = !sameStory || this.place === this.film.frames.length - 1;
    if (sameStory && data.serial < this.data.serial) return; // a newer film is in view
    const sameFilm = this.data?.key === data.key;
    Object.assign(this, { data, send: setTriggerValue, film: sameFilm ? this.film : JSON.parse(data.film) });
    if (!sameStory || data.serial >= this.serial) { // otherwise the user has moved on, and another film is coming
      Object.assign(this, { words: data.words, serial: data.serial });
      this.controls();
      this.root.removeAttribute("aria-busy");
    }
    this.root.dataset.serial = data.serial;
    this.root.classList.toggle("talk", Boolean(data.talk));
    this.parts.lesson.replaceChildren(data.problem ? html("span", { role: "alert" }, data.problem) : data.lesson ?? "");
    if (sameFilm) return;
    const { film } = this, end = film.frames.length - 1;
    this.scrubber.max = end;
    this.without.draw(film, { view: film.plain, band: Boolean(film.band) }, film.titles[0]);
    this.pause(atEnd ? end : Math.min(this.place, end), false);
  }

  // Made anew only when they differ from what is shown, or a slider would be pulled from under the pointer.
  controls() {
    const { choices = [], sliders = [] } = this.data, { top } = this.parts;
    const wanted = JSON.stringify([this.data.story, ...[...choices, ...sliders].map(control => control.value)]);
    if (wanted !== this.shownControls) {
      const all = () => [...this.root.querySelectorAll(":is(.top, .sliders) :is(input, button)")];
      const focused = all().indexOf(this.root.getRootNode().activeElement);
      const changing = control => word => {
        control.value = word;
        this.shownControls = JSON.stringify([this.data.story, ...[...choices, ...sliders].map(other => other.value)]);
        this.change({ [control.name]: word }, control.keeps);
      };
      const draw = button("New draw", () => this.change({ draw: `${+(this.words.draw ?? this.data.draw) + 1}`, give: "", remove: "", wrong: "" }));
      const reset = button("Reset", () => this.change({}, ["method", "scene"]));
      const tools = html("div", { class: "tools" }, TOOLS.label, choice({ ...TOOLS, value: this.tool }, tool => (this.tool = tool)));
      top.replaceChildren(...choices.map(control => choice(control, changing(control))), ...(choices.length ? [draw, reset] : []));
      this.parts.sliders.replaceChildren(...sliders.map(control => slider(control, changing(control))), ...(sliders.length ? [tools] : []));
      all()[focused]?.focus();
    }
    this.shownControls = wanted;
  }

  // `keeps` names the only words that outlast this change.
  async change(changes, keeps) {
    const kept = Object.entries(this.words).filter(([name]) => !keeps || keeps.includes(name));
    const words = Object.fromEntries(Object.entries({ ...Object.fromEntries(kept), ...changes }).filter(([, word]) => word));
    const serial = ++this.serial;
    this.words = words;
    this.root.setAttribute("aria-busy", true);
    if (!keeps) { // the controls stay as they are, so the film is all that is needed
      const address = new URL(`playground-film?${new URLSearchParams(words)}`, document.baseURI);
      const answer = await fetch(address).then(response => response.json()).catch(() => null);
      if (answer && serial === this.serial) {
        this.update({ data: { ...this.data, ...answer, words, serial, problem: "" }, setTriggerValue: this.send });
        await painted();
      }
    }
    if (serial === this.serial) this.send("words", { value: { words, serial } });
  }

  pick(row, shifted) {
    if (!this.data.events.includes("words")) return;
    const name = `${row + 1}`, lists = Object.fromEntries(CLICKS.map(click => [click, this.words[click]?.split("-") ?? []]));
    const has = click => lists[click].includes(name);
    const known = has("give") || has("wrong") || (!has("remove") && this.film.known[row] !== ".");
    const click = shifted || this.tool === "wrong" ? (has("wrong") ? "give" : "wrong") : known ? "remove" : "give";
    this.change(Object.fromEntries(CLICKS.map(list =>
      [list, [...lists[list].filter(other => other !== name), ...(list === click ? [name] : [])].join("-")])));
  }

  explain(row, withIdea) {
    const { ids, names, truth, known, frames, views, plain } = this.film;
    const view = views[withIdea ? frames[this.place].view : plain];
    const told = withIdea && frames.slice(0, this.place + 1).findLast(frame => row in frame.why)?.why[row];
    const why = known[row] !== "." ? `Its label is given: ${names[known[row]]}.` : told || "Its label is hidden from the method.";
    return [
      truth[row] === "." ? ids[row] : `${ids[row]}, truly ${names[truth[row]]}`, why,
      known[row] === "." && view && `The model calls it ${names[view.called[row]]}.`,
    ].filter(Boolean);
  }

  show(place, glide) {
    const { film } = this, frame = film.frames[place];
    this.place = this.scrubber.value = place;
    this.scrubber.setAttribute("aria-valuetext", `${place + 1} of ${film.frames.length}`);
    this.with.draw(film, frame, film.titles[1], glide && !calm());
    this.parts.insets.replaceChildren(...insets(film, frame.insets, glide && !calm() ? this.shownInsets : []));
    this.shownInsets = frame.insets;
    this.parts.curve.replaceChildren(curve(film, place));
    this.legend.replaceChildren(...legend(film, frame));
    this.steps.replaceChildren(...film.parts.map((part, number) => html("li", { "aria-current": number === frame.part && "step" }, part)));
    this.says.textContent = frame.says;
  }

  pause(place = this.place, glide = true) {
    this.timer = clearTimeout(this.timer);
    this.playButton.textContent = place === this.film.frames.length - 1 ? "▶ Play from the start" : "▶ Play";
    this.show(place, glide);
  }

  play(place = (this.place + 1) % this.film.frames.length) {
    if (place === this.film.frames.length - 1 || !this.root.isConnected) return this.pause(place);
    const { quick, says } = this.film.frames[place];
    this.playButton.textContent = "❚❚ Pause";
    this.show(place, true);
    this.timer = setTimeout(() => this.play(), quick ? 900 : 1200 + 30 * says.length); // time to read it
  }
}

export default function (component) {
  const parent = component.parentElement;
  if (!mounted.has(parent)) mounted.set(parent, new Playground(parent));
  mounted.get(parent).update(component);
}
