// Boxes to type labels into. Streamlit's own drop what was typed unless Enter follows; these are read as they stand.
import { html } from "../dom.js";

// The rows that were typed into since labels were last given. A new ranking must not take them away.
const unsent = (data) => JSON.parse(sessionStorage.getItem(data.unsent) ?? "{}");

function remember(row, data, typed) {
  sessionStorage.setItem(row.draft, typed);
  const text = row.label ? `${row.id}: ${row.label}` : row.id;
  const rows = { ...unsent(data), [row.draft]: typed ? { ...row, text, name: `Label of ${text}` } : undefined };
  if (data.unsent) sessionStorage.setItem(data.unsent, JSON.stringify(rows));
}

function box(row, data) {
  const field = data.closed
    ? html("select", {}, new Option(row.hint, ""), ...data.options.map((option) => new Option(option)))
    : html("input", { placeholder: row.hint, autocomplete: "off" });
  if (!data.closed) field.setAttribute("list", "options");
  field.setAttribute("aria-label", row.name);
  // A draft outlasts a visit to another page, and a reload.
  field.value = sessionStorage.getItem(row.draft) ?? "";
  field.addEventListener("input", () => remember(row, data, field.value));
  return field;
}

function build(data, send) {
  const fields = data.rows.map((row) => box(row, data));
  const button = html("button", { class: "give" }, data.button);
  const lines = data.rows.map((row, place) => {
    const open = () => send("open", row.id);
    const name = row.id ? html("button", { type: "button", class: "id", onclick: open }, row.text) : row.text;
    return html("div", { class: "line" }, html("span", {}, name), fields[place]);
  });
  const options = html("datalist", { id: "options" }, ...data.options.map((option) => new Option(option)));
  const form = html("form", { class: data.rows.length > 1 ? "many" : "one" }, ...lines, options, button);
  form.addEventListener("keydown", (event) => {
    const next = fields.includes(event.target) && fields[fields.indexOf(event.target) + 1];
    event.stopPropagation(); // or Streamlit would take some letters for its shortcuts
    if (event.key !== "Enter" || !next) return;
    event.preventDefault();
    next.focus();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = data.rows.map((row, place) => [row.id, row.label, fields[place].value.trim()]);
    sessionStorage.removeItem(data.unsent);
    send("give", given);
  });
  return form;
}

export default function update({ parentElement, data, setTriggerValue }) {
  const kept = Object.values(unsent(data)).filter((row) => !data.rows.some((other) => other.draft === row.draft));
  const rows = [...data.rows, ...kept];
  const content = JSON.stringify([rows, data.options]);
  let form = parentElement.querySelector("form");
  if (form?.dataset.content !== content) {
    form?.remove();
    form = build({ ...data, rows }, (event, value) => setTriggerValue(event, { value }));
    form.dataset.content = content;
    parentElement.append(form);
  }
  for (const control of form.querySelectorAll("input, select, .give")) control.disabled = data.disabled;
}
