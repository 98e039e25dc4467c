// Model versions: training, promoting and rolling back, and each one's card.

import { get, send } from "../lib/api.js";
import { moment, shortDate } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import { action, button, card, heading, placeholder, table, toast } from "../lib/widgets.js";
import { askModel, drawPickers } from "../masthead.js";
import { addressed, isOperator, state } from "../state.js";
import { modelCard } from "./card.js";
import { trainingCard } from "./training.js";

export function modelsView(lifetime) {
  const [versions, training, detail] = [h("div"), task(lifetime), h("div.stack")];
  const showCard = (model) => fill(detail, model && modelCard(model));
  const named = (ref) => state.models.find(({ model }) => model === ref);

  async function refresh() {
    state.models = await get("models", lifetime);
    drawVersions();
    drawPickers();
  }

  function promotion({ name, version, model }) {
    const champion = state.models.find((each) => each.name === name && each.champion);
    const promote = async () => {
      await send("PUT", `models/${encodeURIComponent(name)}/champion`, { body: { version } });
      await refresh();
      toast(`${model} is now the champion.`);
    };
    return button(version < champion.version ? "Roll back to this" : "Promote", action(promote));
  }

  function drawVersions() {
    const row = (model) => [
      [
        button(model.model, () => showCard(model).scrollIntoView(), { class: "link" }),
        model.champion && h("span.badge.champion", null, "Champion"),
      ],
      `${model.options.method}${model.options.effort === "quick" ? " (quick)" : ""}`,
      `${model.dataset}, to ${shortDate(model.until)}`,
      moment(model.created),
      h(
        "div.row.actions",
        null,
        !model.champion && isOperator() && promotion(model),
        button("Ask", () => askModel(model.model, "ask")),
      ),
    ];
    const newestFirst = state.models.toSorted((a, b) => b.created.localeCompare(a.created));
    fill(
      versions,
      newestFirst.length
        ? card(
            "Versions",
            null,
            h(
              "div.scrolls",
              null,
              table(["Model", "Method", "Data", "Trained", ""], newestFirst.map(row)),
            ),
          )
        : placeholder("No model has been trained yet."),
    );
    return newestFirst;
  }

  const onTrained = async ({ model }) => {
    await refresh();
    showCard(named(model));
  };
  const [newest] = drawVersions();
  showCard(named(state.world?.card.model) ?? newest);
  if (isOperator()) training.run(() => trainingCard(addressed("train"), lifetime, onTrained));
  return h(
    "div.stack",
    null,
    heading(
      "Models",
      "A model's bare name means its champion. Links and briefs keep the exact version.",
    ),
    training,
    versions,
    detail,
  );
}
