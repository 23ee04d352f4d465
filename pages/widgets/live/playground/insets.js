// What a method holds beside the plane. Each function draws one kind of inset into a box `width` by HEIGHT.

import { html, svg } from "../dom.js";
import { cross, percent, scale, short, text, TONES } from "./marks.js";
import { contour, shade, valuesOf } from "./regions.js";

const HEIGHT = 300;
const box = (x, y, width, height, kind) => svg("rect", { x, y, width: Math.max(width, 0), height, class: kind });
const END = { "text-anchor": "end" }, MIDDLE = { "text-anchor": "middle" };

function columns({ counts, slots, most, tones, names, axis }, width) {
  const x = scale(0, Math.max(slots, 6), 34, width - 6), y = scale(0, most, HEIGHT - 38, 32);
  const bar = (x(1) - x(0)) * (slots > 40 ? 1 : 0.8), numbered = slots <= 20;
  return [
    ...tones.flatMap((tone, number) => [box(34 + 130 * number, 8, 12, 12, tone), text(51 + 130 * number, 19, short(names[number], 16))]),
    svg("path", { class: "rule", d: `M${x(0)} ${y(most)}V${y(0)}H${width - 6}` }),
    text(29, y(most) + 9, most, END), text(29, y(0), 0, END), text(width / 2, HEIGHT - 5, axis, MIDDLE),
    !counts.flat().some(Boolean) && text(width / 2, HEIGHT / 2, "none yet", { ...MIDDLE, class: "axis" }),
    ...counts.flatMap(([lower, upper], slot) => [
      box(x(slot), y(lower), bar, y(0) - y(lower), tones[0]),
      box(x(slot), y(lower + upper), bar, y(0) - y(upper), tones[1]),
      numbered && text(x(slot) + bar / 2, y(0) + 15, slot + 1, { ...MIDDLE, class: "small" }),
    ]),
  ];
}

function bars({ names, values, kept }, width, film, before) {
  const left = Math.min(0.55 * width, 14 + 6.6 * Math.max(...names.map(name => name.length)));
  const x = scale(0, Math.max(...values, film.axes[0] ? 0.2 : 1e-9), left, width - 40), height = Math.min(40, (HEIGHT - 16) / names.length);
  const y = place => `translate(0, ${8 + place * height}px)`;
  return names.map((name, place) => {
    const bar = svg("g", { class: kept[place] ? "" : "dropped", style: `transform: ${y(place)}` },
      text(left - 6, height / 2 + 4, short(name, Math.floor(left / 6.6)), END),
      box(left, height * 0.18, Math.max(x(values[place]) - left, 1.5), height * 0.64, "right"),
      text(Math.max(x(values[place]), left) + 5, height / 2 + 4, values[place].toFixed(values[place] < 0.01 ? 3 : 2), { class: "small" }));
    const earlier = before?.names.indexOf(name) ?? -1;
    if (earlier >= 0 && earlier !== place) bar.animate({ transform: [y(earlier), y(place)] }, { duration: 600, easing: "ease" });
    return bar;
  });
}

function members({ accuracy, diversity, chosen, shown, merit }, width, film) {
  const [left, right, low, high] = [52, width - 18, HEIGHT - 36, 34];
  const range = values => [Math.min(...values), Math.max(...values)];
  // The axes are never narrow, so that models that are alike look alike.
  const across = range([...diversity, 0.2, 0.55]), up = range([...accuracy, 0.3, 1]);
  const x = scale(...across, left, right), y = scale(...up, low, high);
  const within = (values, place) => scale(0, 1, ...range(values).map(place));
  return [
    svg("path", { class: "rule", d: `M${left - 10} ${high - 8}V${low + 10}H${right + 8}` }),
    ...up.map(value => text(left - 14, y(value) + 4, percent(value), END)),
    text(-(low + high) / 2, 20, "accuracy →", { ...MIDDLE, transform: "rotate(-90)" }),
    text((left + right) / 2, HEIGHT - 7, "diversity: errs where others do not →", MIDDLE),
    merit && svg("path", { class: "cut", d: contour(valuesOf(merit), film.grid, 0.5, within(diversity, x), within(accuracy, y)) }),
    merit && [svg("path", { class: "cut", d: `M${width - 175} 13h18` }), text(width - 152, 17, "the cut")],
    chosen.length > 0 && [svg("circle", { cx: width - 70, cy: 13, r: 6, class: "chosen" }), text(width - 58, 17, "chosen")],
    ...accuracy.map((value, number) => svg("circle", {
      cx: x(diversity[number]), cy: y(value), r: chosen.includes(number) ? 6 : 4,
      class: chosen.includes(number) ? "chosen" : "member",
    })),
    shown >= 0 && svg("circle", { cx: x(diversity[shown]), cy: y(accuracy[shown]), r: 11, class: "shown" }),
  ].flat();
}

const CELLS = { ".": "gap", 0: "no", 1: "yes", n: "no filled", y: "yes filled", N: "no filled", Y: "yes filled" };

function grid({ names, columns: labels, breaks }, width) {
  const x = scale(0, labels.length, 6, width - 2), y = scale(0, labels[0].length, 34, HEIGHT - 24), wide = x(1) - x(0) - 4;
  const key = [["yes", "yes"], ["no", "no"], ["gap", "gap"], ["yes filled", "filled"]];
  return [
    ...labels.flatMap((cells, column) => [
      ...names[column].split(/ (.*)/, 2).map((word, line) =>
        text(x(column) + wide / 2, 14 + 13 * line, short(word, Math.floor(wide / 5.2)), { ...MIDDLE, class: "small" })),
      ...[...cells].map((cell, row) => box(x(column), y(row), wide, y(1) - y(0), `cell ${CELLS[cell]}`)),
      ...[...cells].map((cell, row) => "NY".includes(cell)
        && svg("path", { class: "wrong", d: cross(2), transform: `translate(${x(column) + wide * (0.2 + 0.2 * (row % 4))} ${y(row + 0.5)})` })),
    ]),
    svg("path", { class: "rule", d: breaks.map(row => `M2 ${y(row)}H${width - 2}`).join("") }),
    ...key.flatMap(([kind, name], number) => [box(7 + 45 * number, HEIGHT - 16, 11, 11, `key ${kind}`), text(21 + 45 * number, HEIGHT - 6, name)]),
  ];
}

function maps({ names, views, shown }, film) {
  const side = scale(0, 1, 0, 100), up = scale(0, 1, 75, 0);
  return html("div", { class: "gallery" }, names.map((name, number) => {
    const view = film.views[views[number]], values = view?.region && valuesOf(view.region), canvas = html("canvas");
    shade(canvas, values, film.grid);
    const border = values && svg("path", { class: "middle", d: contour(values, film.grid, 0.5, side, up) });
    const called = view && !values && film.places.map(([across, high], row) =>
      svg("circle", { cx: side(across), cy: up(high), r: 1.6, class: TONES[view.called[row]] }));
    return html("figure", { class: number === shown ? "current" : "" },
      html("div", { class: "plane" }, canvas, svg("svg", { viewBox: "0 0 100 75" }, border, called)),
      html("figcaption", {}, view && html("b", {}, `${percent(view.score)} `), name));
  }));
}

const DRAW = { columns, bars, members, labelgrid: grid };

// `before` are the insets of the last frame, from which bars slide to their new places.
export function insets(film, shown, before) {
  const width = 400 / shown.length;
  return shown.map(inset => html("section", { class: `inset ${inset.kind}` }, html("header", {}, html("h3", {}, inset.title)),
    inset.kind === "maps" ? maps(inset, film) : svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": inset.title },
      DRAW[inset.kind](inset, width, film, before.find(other => other.kind === inset.kind)))));
}
