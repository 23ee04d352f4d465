// A figure for a paper: at a journal's width, black on white, headed by its title and what it is about.
import { linesOf } from "./lines.js";
import { fitted } from "./upright.js";

export const COLUMNS = {
  1: { name: "One column", millimetres: 89 },
  2: { name: "Two columns", millimetres: 183 },
};
const SCREEN_ONLY = "screen-only"; // as in engine/reporting/charts/style.py
const PIXELS_PER_MM = 144 / 25.4; // a pixel is half a point, so the screen's 14 px text prints at 7 pt
const DOTS_PER_MM = 300 / 25.4;
const MOST_VECTOR_POINTS = 20_000;
const FONT = "Arial, Helvetica, sans-serif";
const LETTER_WIDTH = 7.5; // pixels, on average
const PAD = 6;
const SVG = "http://www.w3.org/2000/svg";

/** Gives back the names that `named_axis` cut for the screen, as far as they leave room for the plot. */
function withWholeNames(axis, room) {
  const whole = (text, place) => {
    const name = axis.labelalias?.[`whole ${place}`];
    return name && text.endsWith("…") && name.length * LETTER_WIDTH <= room ? name : text;
  };
  return axis?.ticktext?.map ? { ...axis, ticktext: axis.ticktext.map(whole) } : (axis ?? {});
}

function forPrint(json, width) {
  const { data, layout } = fitted(JSON.parse(json), width);
  const printed = (parts, mark) => (parts ?? []).filter((part) => part[mark] !== SCREEN_ONLY);
  return {
    data: printed(data, "meta"),
    layout: {
      ...layout,
      width,
      yaxis: withWholeNames(layout.yaxis, 0.55 * width),
      font: { ...layout.font, family: FONT, color: "black" },
      paper_bgcolor: "white",
      plot_bgcolor: "white",
      // A legend that needs more room gets it, where the screen would give it a scroll bar.
      legend: { ...layout.legend, maxheight: 10_000 },
      shapes: printed(layout.shapes, "name"),
      annotations: printed(layout.annotations, "name"),
      updatemenus: [],
      sliders: [],
    },
    config: { staticPlot: true, plotGlPixelRatio: 3 },
  };
}

/** Plotly saves parallel coordinates as a picture, with lines too thin to print. */
function withVectorLines(svg, plot) {
  const lines = linesOf(plot);
  if (!lines.length) return;
  const origin = plot.getBoundingClientRect();
  const shades = plot.querySelector(".y-axis").__data__.model.lines.color;
  const drawn = lines
    .sort((a, b) => shades[a.line] - shades[b.line]) // the best on top
    .map(({ colour, corners }) => {
      const points = corners.map(({ x, y }) => `${x - origin.left},${y - origin.top}`).join(" ");
      return shape("polyline", { points, fill: "none", stroke: colour });
    });
  for (const image of svg.querySelectorAll("image")) image.remove();
  svg.querySelector(".parcoords").before(...drawn);
}

/** Draws the figure out of sight. Gives its SVG element, and the box that holds all of it. */
async function drawing(json, width) {
  const { Plotly } = window;
  const plot = document.body.appendChild(document.createElement("div"));
  plot.style.cssText = "position: fixed; top: 0; left: -10000px";
  try {
    await Plotly.newPlot(plot, forPrint(json, width));
    const few = (trace) => trace.type === "scattergl" && trace._length <= MOST_VECTOR_POINTS;
    const vectors = plot._fullData.filter(few).map((trace) => trace.index);
    if (vectors.length) await Plotly.restyle(plot, { type: "scatter" }, vectors);
    // A legend that wraps at this width makes the figure taller, not the plot flatter.
    const legend = plot.querySelector(".legend")?.getBoundingClientRect();
    if (legend && plot._fullLayout.legend.orientation === "h") {
      const extra = legend.height - Math.max(plot._fullLayout.margin.t, 30);
      if (extra > 0) await Plotly.relayout(plot, { height: plot._fullLayout.height + extra });
    }
    const { height } = plot._fullLayout;
    const corner = plot.getBoundingClientRect();
    const texts = [...plot.querySelectorAll("text")].map((text) => text.getBoundingClientRect());
    const seen = texts.filter((box) => box.width);
    const left = Math.min(0, ...seen.map((box) => box.left - corner.left - PAD));
    const right = Math.max(width, ...seen.map((box) => box.right - corner.left + PAD));
    const top = Math.min(0, ...seen.map((box) => box.top - corner.top));
    const bottom = Math.max(height, ...seen.map((box) => box.bottom - corner.top + PAD));
    const text = await Plotly.toImage(plot, { format: "svg", width, height, imageDataOnly: true });
    const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    withVectorLines(svg, plot);
    return { svg, box: [left, top, right - left, bottom - top] };
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

/** `text` in lines no wider than `width`. A word that is wider still is broken. */
function wrapped(text, font, width) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const fits = (line) => pen.measureText(line.trimEnd()).width <= width;
  const lines = [""];
  for (const piece of (text.match(/\S+\s*/g) ?? []).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.filter(Boolean);
}

function shape(tag, attributes, ...children) {
  return set(document.createElementNS(SVG, tag), attributes, ...children);
}

function set(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export async function svgOf({ figure, title, about }, columns) {
  const { millimetres } = COLUMNS[columns];
  const width = Math.round(millimetres * PIXELS_PER_MM);
  const heading = [];
  let y = 0;
  for (const [text, size, weight] of [[title, 17, "bold"], [about, 14, "normal"]]) {
    for (const line of wrapped(text, `${weight} ${size}px ${FONT}`, width - 2 * PAD)) {
      y += size * 1.3;
      heading.push(shape("text", { x: PAD, y, "font-family": FONT, "font-size": size, "font-weight": weight }, line));
    }
  }
  // A figure that would be a tangle at this width says so, and is drawn wider and shrunk.
  const { svg, box } = await drawing(figure, Math.max(width, JSON.parse(figure).layout.meta?.narrowest ?? 0));
  const tall = (box[3] * width) / box[2];
  set(svg, { y: y + PAD, width, height: tall, viewBox: box.join(" ") });
  const height = Math.ceil(y + PAD + tall);
  const size = { width: `${millimetres}mm`, height: `${((height * millimetres) / width).toFixed(2)}mm` };
  const paper = shape("rect", { width, height, fill: "white" });
  const page = shape("svg", { ...size, viewBox: `0 0 ${width} ${height}` }, paper, ...heading, svg);
  return new Blob([new XMLSerializer().serializeToString(page)], { type: "image/svg+xml" });
}

// A PNG's pHYs chunk for 11,811 dots per metre, with its checksum. Without it programs assume 72 or 96 dpi.
const AT_300_DPI = new Uint8Array([0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118]);
const PNG_HEADER = 33; // bytes

export async function pngOf(svg, columns) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const width = Math.round(COLUMNS[columns].millimetres * DOTS_PER_MM);
  const canvas = new OffscreenCanvas(width, Math.round((width * image.height) / image.width));
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  const png = await canvas.convertToBlob();
  return new Blob([png.slice(0, PNG_HEADER), AT_300_DPI, png.slice(PNG_HEADER)], { type: "image/png" });
}
