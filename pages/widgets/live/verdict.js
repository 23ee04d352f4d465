// The verdict. Its `age` is "current", "old" (of earlier settings) or "ahead" (of the rest of the page).
import { html } from "./dom.js";
import { following } from "./parts.js";

export default following(({ parentElement: parent, data }) => {
  if (!parent.querySelector(".hl-verdict")) {
    parent.append(html("p", { class: "hl-caption" }), html("section", { class: "hl-verdict", role: "status" }));
  }
  const section = parent.querySelector(".hl-verdict");
  const badge = data.age === "old" ? "Old result, from earlier settings" : data.badge;
  const content = [
    ...(badge ? [html("mark", {}, badge)] : []),
    html("div", { class: "hl-score", title: data.meaning }, html("b", {}, data.score), data.metric),
    html("div", {}, html("h3", {}, data.headline), html("p", { class: "hl-sentence" }, data.sentence)),
  ];
  // A screen reader would say the same words again, and a selection of them would be lost.
  if (section.textContent !== content.map((part) => part.textContent).join("")) section.replaceChildren(...content);
  section.previousElementSibling.textContent = data.about;
  Object.assign(section.dataset, { tone: data.tone, stamp: data.stamp });
  parent.closest(".st-key-result")?.setAttribute("data-age", data.age);
});
