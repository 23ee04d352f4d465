// Marks glide from where they were. Plotly has drawn the new figure by then, so nothing depends on the animation.
const MARKS = ".cartesianlayer .trace path, .shapelayer path";
const MOST_MARKS = 600;
const TIMING = { duration: 180, easing: "ease-out" };

const commands = (path) => path.replace(/[^a-df-z]/gi, "");
const inPixels = (transform) => transform.replace(/translate\(([^,]+),([^)]+)\)/, "translate($1px,$2px)");

/** Notes where the marks are. Call the result once they have been drawn anew. */
export function glideFrom(plot) {
  const marks = plot.querySelectorAll(MARKS);
  if (marks.length > MOST_MARKS || matchMedia("(prefers-reduced-motion: reduce)").matches) return null;
  const before = [...marks].map((mark) => [mark, mark.getAttribute("d"), mark.getAttribute("transform")]);
  return () => {
    for (const [mark, oldPath, oldPlace] of before) {
      const [path, place] = [mark.getAttribute("d"), mark.getAttribute("transform")];
      if (place && oldPlace && place !== oldPlace) {
        mark.animate({ transform: [inPixels(oldPlace), inPixels(place)] }, TIMING);
      } else if (path && oldPath && path !== oldPath && commands(path) === commands(oldPath)) {
        mark.animate({ d: [`path("${oldPath}")`, `path("${path}")`] }, TIMING);
      }
    }
  };
}
