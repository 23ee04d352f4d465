// The small things that the pictures are drawn with.

import { svg } from "../dom.js";

export const text = (x, y, words, attributes = {}) => svg("text", { x, y, ...attributes }, words);

export const percent = share => `${Math.round(100 * share)}%`;

export const short = (words, most) => (words.length > most ? `${words.slice(0, most - 1)}…` : words);

export const scale = (from, to, start, end) => value =>
  to === from ? (start + end) / 2 : start + ((value - from) / (to - from)) * (end - start);

export const TONES = { 0: "no", 1: "yes" };

// Shape repeats what colour says: a circle for no, and a triangle for yes.
export function shape(label, r) {
  if (label === "1") return `M0 ${-1.3 * r}L${1.2 * r} ${0.85 * r}H${-1.2 * r}Z`;
  if (label === "0") return `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  return `M0 ${-r}L${r} 0L0 ${r}L${-r} 0Z`;
}

export const cross = r => `M${-r} ${-r}L${r} ${r}M${-r} ${r}L${r} ${-r}`;

export const MARKS = {
  ring: shape("0", 7),
  square: "M-7-7H7V7H-7Z",
  star: "M0-7L1.8-2.4 6.7-2.2 2.9.9 4.1 5.7 0 3-4.1 5.7-2.9.9-6.7-2.2-1.8-2.4Z",
};
