// Starting a training, and watching its losses arrive.

import { dateField, given } from "../ask/forms.js";
import { follow, get, send } from "../lib/api.js";
import { axisTitle, chart, COLOUR, literal } from "../lib/chart.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import {
  button,
  card,
  checkbox,
  field,
  form,
  hint,
  input,
  select,
  submit,
} from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { askModel } from "../masthead.js";

const METHODS = [
  ["cagode", "CAG-ODE (default)"],
  ["cagode-paper", "CAG-ODE as published"],
  ["tcfimt", "TCFimt"],
];
const EFFORTS = [
  ["full", "Full: minutes"],
  ["quick", "Quick trial: seconds"],
];
const USUAL_OUTCOMES = ["cases", "deaths"];

/** `onTrained` gets the job's result. A training that is already running is taken up. */
export async function trainingCard(wanted, lifetime, onTrained) {
  const [datasets, [running]] = await Promise.all([
    get("datasets", lifetime),
    get("jobs?kind=training&status=queued&status=running&limit=1", lifetime),
  ]);
  if (!datasets.length)
    return card(
      "Train",
      null,
      hint("There is no data yet. ", h("a", { href: "#data" }, "Upload some"), "."),
    );
  datasets.sort((a, b) => b.created.localeCompare(a.created));
  const [output, losses, outcomes] = [task(lifetime), h("div"), h("fieldset.row")];
  const choice = select(
    "dataset",
    datasets.map(({ dataset }) => [dataset, dataset]),
    wanted,
    { onchange: drawOutcomes },
  );

  function drawOutcomes() {
    const { columns } = datasets[choice.selectedIndex];
    const isUsual = (name) => USUAL_OUTCOMES.includes(name) || columns.length === 1;
    const box = (name) =>
      checkbox(titled(name), { name: "outcomes", value: name, checked: isUsual(name) });
    fill(outcomes, h("legend", null, "Outcomes"), columns.map(box));
  }

  const watch = (start) =>
    output.run(async ({ signal, onJob }) => {
      const plot = chart("Losses so far", 14);
      let drawn = 0;
      const show = (job) => {
        onJob(job);
        if (job.losses.length === drawn) return;
        if (!drawn) fill(losses, plot);
        drawn = job.losses.length;
        drawLosses(plot, job.losses);
      };
      fill(losses);
      const job = await follow(await start(), { signal, onJob: show });
      const { model, champion, reason } = job.result;
      if (job.losses.length) fill(losses, drawLosses(plot, job.losses));
      await onTrained(job.result);
      const verdict = champion
        ? `${model} is trained, and is the champion. `
        : `${model} is trained, but is not the champion. `;
      return h(
        "div.notice.done",
        { role: "status" },
        h("p", null, h("strong", null, verdict), reason),
        button("Ask it", () => askModel(model, "ask")),
      );
    });

  function train(data) {
    const chosen = data.getAll("outcomes");
    const body = {
      ...Object.fromEntries(
        ["dataset", "name", "method", "effort", "until"].map((name) => [name, given(data, name)]),
      ),
      outcomes: chosen.length ? chosen : undefined,
      warm: data.has("warm"),
    };
    return watch(() => send("POST", "trainings", { body }));
  }

  drawOutcomes();
  if (running) watch(async () => running);
  const controls = form(
    "controls",
    train,
    field("Dataset", choice),
    field("Model name", input("text", "name", null, { placeholder: "The dataset's" })),
    field("Method", select("method", METHODS)),
    field("Effort", select("effort", EFFORTS)),
    dateField("Fit up to (optional)", "until"),
    outcomes,
    checkbox("Start from the champion", { name: "warm" }),
    submit("Train"),
  );
  return card("Train", null, controls, output, losses);
}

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
      xaxis: { title: axisTitle("Checks, one network after another"), zeroline: false },
    },
  );
}
