// Starting a training, and watching its losses arrive.

import { cardOf } from "../catalog.js";
import { get, send } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/jobs.js";
import { task } from "../lib/task.js";
import { card, hint } from "../lib/widgets.js";
import { askModel } from "../pickers.js";
import { same, state } from "../state.js";
import { drawLosses } from "./losses.js";
import { trainingForm } from "./training-form.js";

/** `onTrained` gets the new model. A training that is already running is taken up. */
export function trainingCard(wanted, lifetime, onTrained) {
  const [output, losses] = [task(lifetime), h("div")];
  const dismiss = () => output.querySelector(".done")?.remove();
  if (!state.datasets.length) {
    const text = hint("There is no data yet. ", h("a", { href: "#data" }, "Upload some"), ".");
    return { element: card("Train", null, text), dismiss };
  }
  const controls = trainingForm(wanted, (body) => watch(() => start(body)));
  /** The request whose end has not been seen. Sending it again finds its job, and starts no other. */
  let unsettled;

  function start(body) {
    if (!same(unsettled?.body, body))
      unsettled = { body, ticket: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    return send("POST", "trainings", unsettled);
  }

  function watch(started) {
    const work = async ({ signal, onJob }) => {
      const plot = chart("Losses so far", 14);
      let drawn = 0;
      const show = (job) => {
        onJob(job);
        if ((job.losses?.length ?? 0) === drawn) return;
        if (!drawn) fill(losses, plot);
        drawn = job.losses.length;
        drawLosses(plot, job.losses);
      };
      fill(losses);
      const { result } = await follow(await started(), { signal, onJob: show }).catch((error) => {
        if (error.hasEnded) unsettled = null;
        throw error;
      });
      await onTrained(result.model);
      unsettled = null;
      // The model's card shows them from here on.
      fill(losses);
      return verdict(result);
    };
    output.run(work, () => controls.querySelector(".primary").click());
  }

  get("jobs?kind=training&status=queued&status=running&limit=1", lifetime).then(
    ([running]) => running && !unsettled && watch(() => running),
    () => {},
  );
  return { element: card("Train", null, controls, output, losses), dismiss };
}

function verdict({ model, reason }) {
  const standing = cardOf(model)?.champion ? "and is the champion" : "but is not the champion";
  return h(
    "div.notice.done",
    { role: "status" },
    h("p", null, h("strong", null, `${model} is trained, ${standing}. `), reason),
    button("Ask it", () => askModel(model, "ask")),
  );
}
