// The component. Streamlit calls it again with each new figure, and the elements stay.
import { glideFrom } from "./glide.js";
import { watchLines } from "./lines.js";
import { saveMenu } from "./menu.js";

const views = new WeakMap();

const plotlyLoaded = new Promise((resolve, reject) => {
  const src = new URL("plotly.js", import.meta.url);
  const onerror = () => reject(new Error("The figure's script could not be loaded. Reload the page."));
  document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
});

export default async function update({ parentElement, data, setTriggerValue }) {
  if (!views.has(parentElement)) views.set(parentElement, create(parentElement));
  const view = views.get(parentElement);
  view.data = data;
  // Wrapped, because Streamlit takes a bare null for no event.
  view.send = (event, value) => view.data.events.includes(event) && setTriggerValue(event, { value });
  view.frame.style.setProperty("--height", `${data.height}px`);
  view.plot.setAttribute("aria-label", data.title);
  await plotlyLoaded;
  await redraw(view);
  return () => {
    view.resizing.disconnect();
    window.Plotly.purge(view.plot);
  };
}

function create(parent) {
  const frame = Object.assign(document.createElement("div"), { className: "hl-figure" });
  const plot = Object.assign(document.createElement("div"), { className: "hl-plot", role: "figure" });
  const view = { frame, plot, queue: Promise.resolve() };
  frame.append(plot, saveMenu(view));
  parent.append(frame);
  view.resizing = new ResizeObserver(() => plotlyLoaded.then(() => redraw(view)));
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
  const width = plot.clientWidth;
  if (!width) return;
  if (drawn?.figure === data.figure && drawn.about === data.about) {
    if (drawn.width !== width) await window.Plotly.relayout(plot, { width });
  } else {
    const figure = JSON.parse(data.figure);
    const axes = [figure.layout.xaxis, figure.layout.yaxis].map((axis) => axis?.title?.text);
    // Plotly keeps the user's zoom while this stays the same.
    const uirevision = JSON.stringify([data.about, axes]);
    const glide = plot.layout?.uirevision === uirevision ? glideFrom(plot) : null;
    for (const trace of figure.data) {
      // A line can only glide to one with as many corners.
      if (trace.type === "scatter") trace.line = { simplify: false, ...trace.line };
    }
    figure.layout = { uirevision, ...figure.layout, width };
    await window.Plotly.react(plot, { ...figure, config: configuration(data) });
    glide?.();
    if (!drawn) listen(view);
  }
  view.drawn = { figure: data.figure, about: data.about, width };
}

function configuration(data) {
  const tools = data.events.includes("select") ? ["lasso2d", "zoom2d"] : [];
  return { displaylogo: false, showTips: false, modeBarButtons: [[...tools, "resetScale2d"]] };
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
  watchLines(plot, point, (value) => view.send("click", plain(value)));
}
