// Draws what sheet.py describes, and tells it which role was picked. Users' text goes in through textContent only.

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

// As a spreadsheet names its columns: A to Z, then AA.
function letters(place) {
  return (place >= 26 ? letters(Math.floor(place / 26) - 1) : "") + String.fromCharCode(65 + (place % 26));
}

// Where a row and a column both have a role, the one that says more about the cell shows.
function roleOf(row, column) {
  if (row.role === "header") return "header";
  if (column.role === "ignore" || row.role === "ignore") return "ignore";
  return row.role && row.role !== "keep" ? row.role : column.role;
}

function openMenu(root, anchor, parts, data, pick) {
  const menu = root.querySelector(".menu");
  menu.replaceChildren();
  for (const [side, item] of parts.filter(([, item]) => item.offers.length)) {
    const section = add(menu, "div");
    const where = side === "column" ? `Column ${letters(item.place)}` : `Row ${item.place}`;
    section.setAttribute("role", "group");
    section.setAttribute("aria-label", where);
    add(section, "b", "", `${where}${item.name ? ` (${item.name})` : ""} is…`);
    for (const role of item.offers) {
      add(section, "button", role, data.offers[role]).onclick = () => {
        menu.hidePopover();
        pick({ side, place: item.place, role });
      };
    }
  }
  if (!menu.childElementCount) return;
  menu.showPopover();
  const box = anchor.getBoundingClientRect();
  menu.style.left = `${Math.max(8, Math.min(box.left, window.innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.max(8, Math.min(box.bottom + 2, window.innerHeight - menu.offsetHeight - 8))}px`;
  menu.querySelector("button").focus({ preventScroll: true });
}

// Calls `draw` for each item, and `gap` wherever some of the file is left out between two.
function each(items, draw, gap) {
  items.forEach((item, index) => {
    if (index && item.place > items[index - 1].place + 1) gap();
    draw(item, index);
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".sheet") ?? add(parentElement, "div", "sheet");
  const shown = JSON.stringify(data);
  root.pick = value => setTriggerValue("pick", value);
  if (root.shown === shown) return; // an open menu stays open
  root.shown = shown;
  const { scrollLeft = 0, scrollTop = 0 } = root.querySelector(".frame") ?? {};
  root.replaceChildren();
  const frame = add(root, "div", "frame");
  const table = add(frame, "table");
  add(root, "div", "menu").popover = "auto";
  const offer = (element, ...parts) => {
    element.onclick = () => openMenu(root, element, parts, data, root.pick);
  };
  const handle = (line, side, item, mark) => {
    const button = add(add(line, "th", item.role), "button", "", mark);
    button.setAttribute("aria-label", `${side} ${mark}`);
    if (item.role && item.role !== "keep") add(button, "span", "", data.titles[item.role]);
    offer(button, [side, item]);
  };

  const top = add(add(table, "thead"), "tr");
  add(top, "th");
  each(data.columns, column => handle(top, "column", column, letters(column.place)), () => add(top, "th", "gap", "…"));
  const body = add(table, "tbody");
  each(
    data.rows,
    row => {
      const line = add(body, "tr");
      handle(line, "row", row, String(row.place));
      each(
        data.columns,
        (column, index) => {
          const cell = add(line, "td", roleOf(row, column), row.cells[index]);
          cell.title = row.cells[index];
          offer(cell, ["column", column], ["row", row]);
        },
        () => add(line, "td", "gap", "…"),
      );
    },
    () => add(add(body, "tr"), "th", "gap", "⋮"),
  );

  const used = new Set([...data.columns, ...data.rows].map(item => item.role));
  const legend = add(root, "div", "legend");
  for (const [role, title] of Object.entries(data.titles)) if (used.has(role)) add(legend, "span", role, title);
  frame.scrollTo(scrollLeft, scrollTop);
}
