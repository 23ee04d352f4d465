// One picture of the plane: a model's regions, the samples, and whatever the frame marks on them.

import { html, svg } from "../dom.js";
import { cross, MARKS, percent, scale, shape, short, text, TONES } from "./marks.js";
import { contour, hull, shade, valuesOf } from "./regions.js";

const WIDTH = 400, HEIGHT = 300, REACH = 18, GLIDE_MS = 450;
const x = scale(0, 1, 0, WIDTH), y = scale(0, 1, HEIGHT, 0);
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LAYERS = ["groups", "borders", "truth", "border", "links", "bags", "points", "marks", "words", "cursor"];
const place = ([across, up]) => [x(across), y(up)];
const at = point => `translate(${point})`;

export class Panel {
  // `explain(row)` gives a sample's tooltip, and `pick(row, shifted)` hears of a click on it.
  constructor(name, explain, pick) {
    Object.assign(this, { explain, pick, row: -1 });
    this.layers = Object.fromEntries(LAYERS.map(layer => [layer, svg("g", { class: layer })]));
    this.title = html("h3");
    this.score = html("b", { class: "score" });
    this.scoreName = html("small");
    this.canvas = html("canvas");
    this.tip = html("div", { class: "tip", role: "status" });
    this.picture = svg("svg", {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`, tabindex: 0, role: "application",
      onpointermove: event => this.point(this.under(event)),
      onpointerleave: () => this.point(-1),
      onblur: () => this.point(-1),
      onclick: event => this.under(event) >= 0 && pick(this.under(event), event.shiftKey),
      onkeydown: event => this.press(event),
    }, Object.values(this.layers));
    this.element = html("section", { class: `panel ${name}` }, html("header", {}, this.title, this.score, this.scoreName),
      html("div", { class: "plane" }, this.canvas, this.picture, this.tip));
  }

  draw(film, frame, title, glide) {
    const view = film.views[frame.view], { layers } = this;
    if (film !== this.film) this.settle(film);
    this.title.textContent = title;
    this.score.textContent = view ? percent(view.score) : "";
    this.scoreName.textContent = view ? film.scoreName : "";
    this.score.title = film.metric;
    this.picture.setAttribute("aria-label", `${title}. Arrow keys visit the ${film.unit}s.`);
    this.element.classList.toggle("open", Boolean(frame.instances));
    this.regions(view?.region && valuesOf(view.region), frame.band && film.band, glide);

    const line = pair => `M${this.spots[pair[0]]}L${this.spots[pair[1]]}`;
    layers.groups.replaceChildren(...(frame.groups ?? []).map(group =>
      svg("path", { class: TONES[group.label] ?? "none", d: hull(group.rows.map(row => this.spots[row])) })));
    layers.borders.replaceChildren(...(frame.borders ?? []).map(number => film.views[number].region).filter(Boolean)
      .map(region => svg("path", { d: contour(valuesOf(region), film.grid, 0.5, x, y) })));
    layers.links.replaceChildren(...(frame.links ?? []).map(links =>
      svg("path", { class: links.kind, d: links.pairs.map(line).join("") })));
    layers.marks.replaceChildren(...(frame.marks ?? []).flatMap(({ kind, rows }) =>
      rows.map(row => svg("path", { class: kind, d: MARKS[kind], transform: at(this.spots[row]), "data-row": row }))));
    this.samples(frame.labels, view);
    this.point(this.row);
  }

  settle(film) {
    this.film = film;
    this.spots = film.places.map(place);
    this.layers.truth.replaceChildren(svg("path", { d: film.trueRegion ? contour(valuesOf(film.trueRegion), film.grid, 0.5, x, y) : "" }));
    const cells = film.places.map(() => []);
    film.instances?.forEach((instance, number) => cells[film.bags[number]].push(place(instance)));
    // A bag is drawn around its own point, so that shrinking it gathers its cells there.
    this.layers.bags.replaceChildren(...(film.instances ? cells : []).map((own, row) => {
      const around = own.map(([across, up]) => [across - this.spots[row][0], up - this.spots[row][1]]);
      const reach = Math.max(...around.map(offset => Math.hypot(...offset)));
      return svg("g", { transform: at(this.spots[row]) }, svg("g", { class: `bag ${TONES[film.known[row]] ?? "none"}` },
        svg("path", { class: "outline", d: shape(film.known[row] === "1" ? "1" : "0", reach + (film.known[row] === "." ? 3 : 5)) }),
        around.map(([cx, cy]) => svg("circle", { class: "cell", cx, cy, r: 1.3 }))));
    }));
  }

  samples(labels, view) {
    const { known, truth, tested } = this.film, small = this.spots.length > 500 ? 0.7 : 1;
    const drawn = { hidden: [], given: [], known: [] }, crosses = [];
    const sizes = { known: known.split(/[01]/).length > 45 ? 4.4 : 6, given: 3.7, hidden: 2.8 };
    this.spots.forEach((spot, row) => {
      const given = labels?.[row] ?? ".";
      const role = known[row] !== "." ? "known" : given !== "." ? "given" : "hidden";
      const label = { known: known[row], given, hidden: truth[row] }[role], transform = at(spot);
      const size = small * sizes[role];
      drawn[role].push(svg("path", {
        class: `${role} ${TONES[label] ?? ""}`, d: shape(label, size), transform, "data-row": row,
      }));
      const held = role !== "hidden" ? label : tested[row] === "1" && view ? view.called[row] : ".";
      if (held !== "." && truth[row] !== "." && held !== truth[row]) {
        const look = role === "hidden" ? { class: "missed", d: shape("0", size + 1.6) } : { class: "wrong", d: cross(size + 0.4) };
        crosses.push(svg("path", { ...look, transform }));
      }
    });
    this.layers.points.replaceChildren(...Object.values(drawn).flat(), ...crosses);
  }

  regions(values, band, glide) {
    cancelAnimationFrame(this.moving);
    const from = this.values, start = performance.now(), { grid, names, axes } = this.film;
    const paint = () => {
      const done = glide && from && values ? Math.min(1, (performance.now() - start) / GLIDE_MS) : 1;
      this.values = done < 1 ? values.map((value, spot) => from[spot] + done * (value - from[spot])) : values;
      shade(this.canvas, this.values, grid, band);
      this.layers.border.replaceChildren(...(values ? [0.5, ...(band || [])] : []).map(level =>
        svg("path", { class: level === 0.5 ? "middle" : "band", d: contour(this.values, grid, level, x, y) })));
      if (done < 1) this.moving = requestAnimationFrame(paint);
    };
    paint();
    this.layers.words.replaceChildren(
      text(WIDTH - 5, HEIGHT - 5, axes[0] && `${axes[0]} →`, { class: "axis", "text-anchor": "end" }),
      text(-5, 12, axes[1] && `${axes[1]} →`, { class: "axis", "text-anchor": "end", transform: "rotate(-90)" }),
      ...(values ? [0, 1] : []).flatMap(side => this.regionName(values, side, short(names[side], 20))));
  }

  // Written where its region has most room, so that the regions can be told apart without colour.
  regionName(values, side, name) {
    const [columns, rows] = this.film.grid, inside = at => values[at] > 0.5 === Boolean(side);
    const half = 3.4 * name.length, wide = Math.ceil((half / WIDTH) * columns) + 2;
    let best = null, most = 0;
    for (let row = 3; row < rows - 1; row += 2) {
      for (let column = wide; column < columns - wide + 1; column += 2) {
        if (![2 - wide, 0, wide - 2].every(shift => inside(row * columns + column + shift))) continue;
        const [across, up] = place([column / (columns - 1), row / (rows - 1)]);
        let room = Infinity; // squared
        for (let n = 0; n < this.spots.length && room > most; n++) {
          const [a, b] = this.spots[n];
          room = Math.min(room, Math.max(0, Math.abs(a - across) - half) ** 2 + (b - up) ** 2);
        }
        if (room > most) [best, most] = [[across, up + 4], room];
      }
    }
    return best ? [text(...best, name, { class: `region ${TONES[side]}`, "text-anchor": "middle" })] : [];
  }

  nearest(cost, limit) {
    const costs = this.spots.map(cost), least = Math.min(...costs);
    return least < limit ? costs.indexOf(least) : -1;
  }

  under({ clientX, clientY }) {
    const mouse = new DOMPoint(clientX, clientY).matrixTransform(this.picture.getScreenCTM().inverse());
    return this.nearest(([across, up]) => Math.hypot(across - mouse.x, up - mouse.y), REACH);
  }

  press(event) {
    if (["Enter", " "].includes(event.key) && this.row >= 0) this.pick(this.row, event.shiftKey);
    else if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key], [fromX, fromY] = this.spots[this.row] ?? [WIDTH / 2, HEIGHT / 2];
      const next = this.nearest(([across, up]) => {
        const ahead = (across - fromX) * right + (up - fromY) * down;
        return ahead > 0 ? ahead + 2 * Math.abs((across - fromX) * down + (up - fromY) * right) : Infinity;
      }, Infinity);
      if (next >= 0) this.point(next);
    } else return;
    event.preventDefault();
  }

  point(row) {
    const spot = this.spots[row];
    this.row = spot ? row : -1;
    this.layers.cursor.replaceChildren(...(spot ? [svg("circle", { r: 10, transform: at(spot) })] : []));
    this.tip.replaceChildren(...(spot ? this.explain(row).map(line => html("p", {}, line)) : []));
    this.tip.classList.toggle("above", Boolean(spot) && spot[1] > HEIGHT / 2);
  }
}
