// The component. Streamlit calls it again with each new figure, and the elements stay.
import { glideFrom } from "./glide.js";
import { watchLines } from "./lines.js";
import { saveMenu } from "./menu.js";
import { following } from "./parts.js";
import { fitted } from "./upright.js";

const MARKS_ONLY = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const views = new WeakMap();

const plotlyLoaded = new Promise((resolve, reject) => {
  const src = new URL("plotly.js", import.meta.url);
  const onerror = () => reject(new Error("The figure's script could not be loaded. Reload the page."));
  document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
});

export default following(async ({ parentElement, data, setTriggerValue }) => {
  if (!views.has(parentElement)) views.set(parentElement, create(parentElement));
  const view = views.get(parentElement);
  view.data = data;
  // Wrapped, because Streamlit takes a bare null for no event.
  view.send = (event, value) => view.data.events.includes(event) && setTriggerValue(event, { value });
  if (!view.drawn) view.frame.style.setProperty("--height", `${data.height}px`);
  view.plot.setAttribute("aria-label", data.title);
  await plotlyLoaded;
  await redraw(view);
  if (data.stamp) view.frame.dataset.stamp = data.stamp; // for whoever waits for this drawing
  return () => {
    if (view.frame.isConnected) return; // Streamlit also cleans up after a call that a newer one overtook
    view.resizing.disconnect();
    view.width = 0; // so that a drawing which still waits is dropped
    window.Plotly.purge(view.plot);
  };
});

function create(parent) {
  const frame = Object.assign(document.createElement("div"), { className: "hl-figure" });
  const plot = Object.assign(document.createElement("div"), { className: "hl-plot", role: "figure" });
  const view = { frame, plot, queue: Promise.resolve(), drawings: 0, resets: 0 };
  // With each redraw, a tab searches its panel for the first thing that takes the focus. This spares it the figure.
  frame.append(saveMenu(view), plot);
  parent.append(frame);
  view.resizing = new ResizeObserver(() => {
    view.width = plot.clientWidth;
    plotlyLoaded.then(() => redraw(view));
  });
  view.resizing.observe(frame);
  return view;
}

// One drawing at a time. Of figures that arrive meanwhile, only the newest is drawn.
function redraw(view) {
  const next = () => draw(view);
  view.queue = view.queue.then(next, next);
  return view.queue;
}

async function draw(view) {
  const { plot, data, drawn } = view;
  const width = (view.width ??= plot.clientWidth); // asking makes the browser lay the page out
  const wanted = { json: data.figure, about: data.about, width, resets: view.resets };
  if (!width || Object.keys(wanted).every((name) => wanted[name] === drawn?.[name])) return;
  const figure = fitted(JSON.parse(wanted.json), width);
  const { layout } = figure;
  const frame = layout.meta?.fixed && JSON.stringify(layout);
  view.frame.style.setProperty("--height", `${layout.height ?? data.height}px`);
  // While the figure is of the same thing, it keeps the user's zoom, lasso, brushes and hidden lines.
  const [x, y] = [layout.xaxis, layout.yaxis].map((axis) => [axis?.title?.text, layout.meta?.upright && axis.range]);
  const subject = JSON.stringify([data.about, data.title, x, y]);
  if (subject !== drawn?.subject) view.zoom = {};
  const alike = subject === drawn?.subject && width === drawn.width;
  const glide = alike ? glideFrom(plot) : null;
  // Plotly's own way to keep a zoom loses the range when an axis changes between a given and an automatic one.
  const uirevision = ++view.drawings;
  for (const axis of ["xaxis", "yaxis", ...Object.keys(layout).filter((name) => /^[xy]axis/.test(name))]) {
    layout[axis] = { ...layout[axis], uirevision, ...view.zoom[axis] };
  }
  for (const trace of figure.data) {
    // A line can only glide to one with as many corners.
    if (trace.type === "scatter") trace.line = { simplify: false, ...trace.line };
  }
  figure.layout = { uirevision: subject, ...layout, width };
  // A figure with `fixed` axes, of which only the marks change, takes half the time this way.
  if (alike && frame && frame === drawn.frame) await window.Plotly.animate(plot, { data: figure.data }, MARKS_ONLY);
  else await window.Plotly.react(plot, { ...figure, config: (view.config ??= configuration(view)) });
  glide?.();
  if (!drawn) listen(view);
  view.drawn = { ...wanted, subject, frame };
}

function zoomOut(view) {
  redraw(Object.assign(view, { zoom: {}, resets: view.resets + 1 }));
}

function configuration(view) {
  const tools = view.data.events.includes("select") ? ["lasso2d", "zoom2d"] : [];
  const home = { name: "Zoom out", icon: window.Plotly.Icons.home, click: () => zoomOut(view) };
  return { displaylogo: false, showTips: false, doubleClick: false, modeBarButtons: [[...tools, home]] };
}

function listen(view) {
  const { plot } = view;
  const plain = (value) => (ArrayBuffer.isView(value) ? [...value] : value);
  const values = (event) => (event?.points ?? []).map((point) => plain(point.customdata)).filter((v) => v != null);
  const point = (on) => plot.classList.toggle("hl-clickable", on && view.data.events.includes("click"));
  plot.on("plotly_hover", (event) => event.points && point(values(event).length > 0));
  plot.on("plotly_unhover", (event) => event.points && point(false));
  plot.on("plotly_click", (event) => values(event).length && view.send("click", values(event)[0]));
  // Plotly also reports a selection, with no outline, when it draws one again.
  plot.on("plotly_selected", (event) => (event?.lassoPoints || event?.range) && view.send("select", values(event)));
  plot.on("plotly_deselect", () => view.send("select", []));
  plot.on("plotly_doubleclick", () => zoomOut(view));
  plot.on("plotly_relayout", (changes) => {
    for (const [axis, part] of Object.keys(changes).map((key) => key.split("."))) {
      if (part?.startsWith("range")) view.zoom[axis] = { range: [...plot.layout[axis].range], autorange: false };
    }
  });
  watchLines(plot, point, (value) => view.send("click", plain(value)));
}
