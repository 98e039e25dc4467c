// A training's losses, as a chart.

import { axisTitle, COLOUR, literal } from "../lib/chart.js";

/** Each stage fits a network of its own, so the lines break between stages. */
export function drawLosses(plot, losses) {
  const points = losses.flatMap((loss, i) => {
    const point = { ...loss, x: i + 1 };
    return i && losses[i - 1].stage !== loss.stage ? [{}, point] : [point];
  });
  const trace = (name, key, color, dash) => ({
    name,
    x: points.map((point) => point.x),
    y: points.map((point) => point[key] ?? null),
    text: points.map((point) => literal(point.stage ?? "")),
    mode: "lines+markers",
    line: { color, dash },
    marker: { size: 4 },
  });
  return plot.draw(
    [
      trace("Training loss", "loss", COLOUR.baseline),
      trace("Validation loss", "validation_loss", COLOUR.scenario, "dot"),
    ],
    {
      showlegend: true,
      xaxis: {
        title: axisTitle("Checks, one network after another"),
        zeroline: false,
        ...(losses.length < 10 && { dtick: 1 }),
      },
    },
  );
}
