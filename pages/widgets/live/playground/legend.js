// What the marks of the frame in view mean, and no others.

import { html, svg } from "../dom.js";
import { cross, MARKS, shape, short } from "./marks.js";

const entry = (name, layer, ...paths) => html("li", {},
  svg("svg", { viewBox: `-9 -9 ${2 + 16 * paths.length} 18`, width: `${paths.length * 1.15}em`, "aria-hidden": true },
    svg("g", { class: layer }, paths.map(([kind, d], place) => svg("path", { class: kind, d, transform: `translate(${16 * place})` })))),
  name);
const both = (role, size) => [[`${role} no`, shape("0", size)], [`${role} yes`, shape("1", size)]];
const STROKE = "M-8 3L8-3";

export function legend(film, frame) {
  const shaded = film.views[film.plain].region;
  const mislabelled = [film.known, frame.labels ?? ""].some(labels =>
    [...labels].some((label, row) => +label + +film.truth[row] === 1));
  return [
    entry(`known: ${short(film.names[0], 28)}`, "points", ["known no", shape("0", 6)]),
    entry(`known: ${short(film.names[1], 28)}`, "points", ["known yes", shape("1", 6)]),
    entry(film.truth.includes(".") ? "label hidden or unknown" : "label hidden", "points", ...both("hidden", 3.6)),
    frame.instances && entry(`one ${film.unit}, with its cells`, "bag none", ["outline", shape("0", 7)]),
    frame.labels && entry("self-labelled", "points", ...both("given", 4.2)),
    entry("called wrongly", "points", ["missed", shape("0", 5)]),
    mislabelled && entry("wrong label", "points", ["wrong", cross(4)]),
    film.trueRegion && entry("true border", "truth", ["", STROKE]),
    frame.groups.length > 0 && entry("cluster", "groups", ["none", "M-3-2H3V2H-3Z"]),
    shaded && film.band && entry(film.bandName, "border", ["band", STROKE]),
    shaded && frame.borders.length > 0 && entry(frame.borders_name, "borders", ["", STROKE]),
    ...frame.marks.filter(({ rows }) => rows.length).map(({ name, kind }) => entry(name, "marks", [kind, MARKS[kind]])),
    ...frame.links.filter(({ pairs }) => pairs.length).map(({ name, kind }) => entry(name, "links", [kind, STROKE])),
  ].filter(Boolean);
}
