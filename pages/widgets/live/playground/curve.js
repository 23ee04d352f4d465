// The iteration curve as far as the frames have come, beside the plain version's score.

import { svg } from "../dom.js";
import { percent, scale, text } from "./marks.js";

const WIDTH = 400, HEIGHT = 118, LEFT = 40, RIGHT = 310, LOW = 84, HIGH = 16;

function stagesOf(film, frames) {
  return [...new Set(frames.map(frame => film.views[frame.view]))].filter(view => view && view.step !== null);
}

export function curve(film, place) {
  const all = stagesOf(film, film.frames), reached = stagesOf(film, film.frames.slice(0, place + 1));
  const plain = film.views[film.plain].score, scores = [plain, ...all.map(view => view.score)];
  // The axis spans at least a fifth of the scale, so that noise does not look like a gain.
  const top = Math.min(1, Math.ceil(10 * Math.max(...scores, 0.2)) / 10);
  const bottom = Math.min(top - 0.2, Math.floor(10 * Math.min(...scores)) / 10);
  const first = all[0]?.step ?? 0, last = all.at(-1)?.step ?? 0, now = reached.at(-1);
  const x = scale(first, last, LEFT + 6, RIGHT), y = scale(bottom, top, LOW, HIGH);
  const number = all.every(view => Number.isInteger(view.step)) ? String : percent;
  const apart = now && Math.abs(y(now.score) - y(plain)) < 14 ? (now.score >= plain ? 7 : -7) : 0;
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${film.metric} by ${film.stepName}` },
    svg("path", { class: "rule", d: `M${LEFT} ${HIGH - 4}V${LOW + 4}H${RIGHT + 4}` }),
    [bottom, top].map(value => text(LEFT - 5, y(value) + 4, percent(value), { "text-anchor": "end" })),
    [...new Set([first, last])].map(step => text(x(step), LOW + 18, number(step), { "text-anchor": "middle" })),
    text((LEFT + RIGHT) / 2, HEIGHT - 2, `${film.metric}, by ${film.stepName.toLowerCase()}`, { "text-anchor": "middle" }),
    svg("path", { class: "plain", d: `M${LEFT} ${y(plain)}H${RIGHT + 4}` }),
    text(RIGHT + 10, y(plain) + 4 + apart, `${percent(plain)} without`),
    now && [
      svg("path", { class: "line", d: `M${reached.map(view => [x(view.step), y(view.score)]).join("L")}` }),
      svg("circle", { class: "chosen", cx: x(now.step), cy: y(now.score), r: 4 }),
      text(RIGHT + 10, y(now.score) + 4 - apart, `${percent(now.score)} with`, { class: "strong" }),
    ]);
}
