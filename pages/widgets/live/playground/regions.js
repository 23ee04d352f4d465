// A model's answers over the grid, from 0 to 1 with the lowest row first, as shading and as lines.

const decoded = new Map();
const FINER = 4;
const COLOURS = [[43, 127, 212], [230, 135, 0]];

export function valuesOf(packed) {
  if (decoded.size > 400) decoded.clear();
  if (!decoded.has(packed)) decoded.set(packed, Float32Array.from(atob(packed), letter => letter.charCodeAt(0) / 255));
  return decoded.get(packed);
}

export function shade(canvas, values, [columns, rows], band) {
  const width = (canvas.width = FINER * columns), height = (canvas.height = FINER * rows);
  if (!values) return;
  const image = new ImageData(width, height), pixels = image.data;
  const surest = values.reduce((most, value) => Math.max(most, Math.abs(value - 0.5)), 0.01);
  for (let y = 0; y < height; y++) {
    const up = (1 - (y + 0.5) / height) * (rows - 1), row = Math.floor(up), v = up - row;
    for (let x = 0; x < width; x++) {
      const across = ((x + 0.5) / width) * (columns - 1), column = Math.floor(across), u = across - column;
      const at = row * columns + column, pixel = 4 * (y * width + x);
      const value = (1 - v) * ((1 - u) * values[at] + u * values[at + 1])
        + v * ((1 - u) * values[at + columns] + u * values[at + columns + 1]);
      const doubtful = band && value > band[0] && value < band[1];
      const colour = COLOURS[+(value > 0.5)];
      for (let channel = 0; channel < 3; channel++) pixels[pixel + channel] = colour[channel];
      pixels[pixel + 3] = doubtful ? 30 : (band ? 58 : 38) + (36 * Math.abs(value - 0.5)) / surest;
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Marching squares: the path along which the values cross `level`. `x` and `y` place shares of the plane.
export function contour(values, [columns, rows], level, x, y) {
  let path = "";
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const at = row * columns + column, above = offset => values[at + offset] > level;
      if (above(0) === above(1) && above(0) === above(columns) && above(0) === above(columns + 1)) continue;
      const corners = [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]];
      let ends = 0;
      corners.forEach(([c0, r0], number) => {
        const [c1, r1] = corners[(number + 1) % 4];
        const from = values[r0 * columns + c0], to = values[r1 * columns + c1];
        if (from > level === to > level) return;
        const t = (level - from) / (to - from);
        const point = [x((c0 + t * (c1 - c0)) / (columns - 1)), y((r0 + t * (r1 - r0)) / (rows - 1))];
        path += `${ends++ % 2 ? "L" : "M"}${point.map(value => value.toFixed(1))}`;
      });
    }
  }
  return path;
}

// The outline around some points, by Andrew's monotone chain.
export function hull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const side = run => run.reduce((kept, [x, y]) => {
    while (kept.length > 1) {
      const [[ax, ay], [bx, by]] = kept.slice(-2);
      if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
      kept.pop();
    }
    return [...kept, [x, y]];
  }, []);
  return `M${[...side(sorted), ...side(sorted.toReversed())].join("L")}Z`;
}
