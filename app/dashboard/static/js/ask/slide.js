// A chart as a PNG, under as many lines of text as it takes to say everything.

import { COLOUR } from "../lib/chart.js";
import { h } from "../lib/dom.js";

/** In CSS pixels. Each is drawn as `SCALE` squared, so that the picture prints sharply. */
const [WIDTH, CHART_HEIGHT, MARGIN, SCALE] = [1200, 580, 36, 2];
const LEADING = 1.35;
const CAUTION_COLOUR = "#6b4a06";

export async function slide(plot, { title, lines, cautions, caption }) {
  const canvas = h("canvas");
  const pen = canvas.getContext("2d");
  const { fontFamily } = getComputedStyle(document.body);
  const paragraph = (text, size, colour, weight = 400) => {
    const font = (pen.font = `${weight} ${size}px ${fontFamily}`);
    const fits = (line) => pen.measureText(line).width <= WIDTH - 2 * MARGIN;
    return wrapped(text, fits).map((line) => ({ line, font, colour, height: LEADING * size }));
  };
  const rows = [
    paragraph(title, 24, COLOUR.ink, 700),
    lines.filter(Boolean).map((line) => paragraph(line, 16, COLOUR.ink)),
    cautions.map((text) => paragraph(`Caution: ${text}`, 15, CAUTION_COLOUR)),
    paragraph(caption.filter(Boolean).join(" · "), 14, COLOUR.muted),
  ].flat(2);
  const top = rows.reduce((sum, row) => sum + row.height, MARGIN);

  const picture = new Image();
  const layout = { ...plot.layout, margin: { l: 2.5 * MARGIN, r: MARGIN, t: MARGIN, b: 60 } };
  const size = { width: WIDTH, height: CHART_HEIGHT, scale: SCALE };
  picture.src = await Plotly.toImage({ data: plot.data, layout }, size);
  await picture.decode();

  Object.assign(canvas, { width: SCALE * WIDTH, height: SCALE * (top + CHART_HEIGHT) });
  pen.scale(SCALE, SCALE);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, WIDTH, top);
  pen.drawImage(picture, 0, top, WIDTH, CHART_HEIGHT);
  let y = MARGIN / 2;
  for (const { line, font, colour, height } of rows) {
    Object.assign(pen, { font, fillStyle: colour });
    pen.fillText(line, MARGIN, (y += height));
  }
  return new Promise((done) => canvas.toBlob(done));
}

function wrapped(text, fits) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}
