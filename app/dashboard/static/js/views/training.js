// Starting a training, and watching its losses arrive.

import { follow, get, send } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import { card, hint } from "../lib/widgets.js";
import { askModel } from "../pickers.js";
import { state } from "../state.js";
import { drawLosses } from "./losses.js";
import { trainingForm } from "./training-form.js";

/** `onTrained` gets the job's result. A training that is already running is taken up. */
export async function trainingCard(wanted, lifetime, onTrained) {
  const [running] = await get("jobs?kind=training&status=queued&status=running&limit=1", lifetime);
  if (!state.datasets.length)
    return card(
      "Train",
      null,
      hint("There is no data yet. ", h("a", { href: "#data" }, "Upload some"), "."),
    );
  const [output, losses] = [task(lifetime), h("div")];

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
      await onTrained(job.result);
      // The model's card shows them from here on.
      fill(losses);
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

  if (running) watch(async () => running);
  const controls = trainingForm(wanted, (body) => watch(() => send("POST", "trainings", { body })));
  return card("Train", null, controls, output, losses);
}
