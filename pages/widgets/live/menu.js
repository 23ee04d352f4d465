// The Save menu of a figure.
import { html } from "./dom.js";
import { COLUMNS, pngOf, svgOf } from "./paper.js";

async function save(data, columns, format) {
  const svg = await svgOf(data, columns);
  const href = URL.createObjectURL(format === "png" ? await pngOf(svg, columns) : svg);
  html("a", { href, download: `${data.name}-${COLUMNS[columns].millimetres}mm.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveMenu(view) {
  const menu = html("details", { class: "hl-save" }, html("summary", {}, "Save"));
  const button = (text, ariaLabel, action) => {
    const onclick = () => {
      menu.open = false;
      action();
    };
    return html("button", { "aria-label": ariaLabel, onclick }, text);
  };
  const rows = Object.entries(COLUMNS).flatMap(([columns, { name, millimetres }]) => [
    html("span", {}, `${name}, ${millimetres} mm`),
    button("SVG", `SVG, ${name}`, () => save(view.data, columns, "svg")),
    button("PNG, 300 dpi", `PNG, ${name}`, () => save(view.data, columns, "png")),
  ]);
  // The numbers can be many, so they stay on the server behind an unseen download button until they are asked for.
  const numbers = () => view.frame.closest(".stVerticalBlock").querySelector(".stDownloadButton button").click();
  menu.append(html("div", {}, ...rows, html("span", {}, "Its numbers"), button("CSV", "CSV", numbers)));
  menu.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
  menu.addEventListener("focusout", (event) => {
    // Safari gives a clicked button no focus, so the pointer counts too.
    if (!menu.contains(event.relatedTarget) && !menu.matches(":hover")) menu.open = false;
  });
  return menu;
}
