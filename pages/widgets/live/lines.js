// Plotly reports no clicks on parallel coordinates. So the line under the pointer is found from the axes as drawn.
const REACH = 6; // pixels
const AXIS_WIDTH = 12; // so near an axis, the pointer is there to brush
const SVG = "http://www.w3.org/2000/svg";

/** Each line that the brushes let through: its number, colour and corners on the screen, left to right. */
export function linesOf(plot) {
  const axes = [...plot.querySelectorAll(".parcoords .y-axis")].map((element) => {
    const { paddedUnitValues: shares, model, brush } = element.__data__;
    const ranges = brush.filter.get().filter(([low, high]) => low <= high); // an axis with no brush has one backwards
    return { shares, model, ranges, toScreen: element.getScreenCTM() };
  });
  axes.sort((a, b) => a.toScreen.e - b.toScreen.e);
  const within = (share, ranges) => !ranges.length || ranges.some(([low, high]) => low <= share && share <= high);
  const passes = (line) => axes.every(({ shares, ranges }) => within(shares[line], ranges));
  const corner = (axis, line) => new DOMPoint(0, axis.model.height * (1 - axis.shares[line])).matrixTransform(axis.toScreen);
  const lines = Array.from(axes[0]?.shares ?? [], (_, line) => line).filter(passes);
  const colour = (line, { model } = axes[0]) => `rgb(${model.unitToColor(model.lines.color[line]).slice(0, 3)})`;
  return lines.map((line) => ({ line, colour: colour(line), corners: axes.map((axis) => corner(axis, line)) }));
}

function distance({ corners }, x, y) {
  const next = corners.findIndex((corner) => corner.x > x);
  if (next < 1) return Infinity;
  const [a, b] = [corners[next - 1], corners[next]];
  if (x - a.x < AXIS_WIDTH || b.x - x < AXIS_WIDTH) return Infinity;
  return Math.abs((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) / Math.hypot(b.x - a.x, b.y - a.y);
}

function nearest(plot, { clientX: x, clientY: y }) {
  const near = linesOf(plot).filter((line) => distance(line, x, y) <= REACH);
  return near.sort((a, b) => distance(a, x, y) - distance(b, x, y))[0];
}

function highlight(plot, found) {
  plot.querySelector(".hl-line")?.remove();
  if (!found) return;
  const layer = plot.querySelector(".hoverlayer");
  const corners = found.corners.map((corner) => corner.matrixTransform(layer.getScreenCTM().inverse()));
  const line = layer.appendChild(document.createElementNS(SVG, "polyline"));
  line.setAttribute("class", "hl-line");
  line.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
}

/** Calls `point` with whether the pointer is on a line, and `click` with a clicked line's customdata. */
export function watchLines(plot, point, click) {
  const customdata = () => plot._fullData?.find((trace) => trace.type === "parcoords")?.customdata;
  plot.addEventListener("pointermove", (event) => {
    if (!customdata()) return;
    const found = event.buttons ? undefined : nearest(plot, event);
    highlight(plot, found);
    point(Boolean(found));
  });
  plot.addEventListener("pointerleave", () => highlight(plot));
  plot.addEventListener("click", (event) => {
    const found = customdata() && nearest(plot, event);
    if (found) click(customdata()[found.line]);
  });
}
