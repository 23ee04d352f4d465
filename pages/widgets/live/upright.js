/**
 * A figure with many names along the bottom can ask to have its axes exchanged where those would collide:
 * its layout's `meta.upright` gives the width `below` which that happens, and its `height` then.
 */
export function fitted(figure, width) {
  const { data, layout } = figure;
  const upright = layout.meta?.upright;
  if (!upright || width >= upright.below) return figure;
  const turned = (axis) => ({ ...axis, tickangle: "auto", range: axis.range.toReversed() });
  return {
    data: data.map((trace) => ({ ...trace, x: trace.y, y: trace.x })),
    layout: { ...layout, height: upright.height, xaxis: turned(layout.yaxis), yaxis: turned(layout.xaxis) },
  };
}
