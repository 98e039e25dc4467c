// Model versions: training, promoting and rolling back, and each one's card.

import { get, send } from "../lib/api.js";
import { action, button } from "../lib/controls.js";
import { moment, newestFirst, shortDate } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { task } from "../lib/task.js";
import { card, heading, placeholder, table, toast } from "../lib/widgets.js";
import { askModel, drawPickers } from "../pickers.js";
import { isQuick } from "../provisos.js";
import { addressed, cardOf, championOf, isOperator, state } from "../state.js";
import { modelCard } from "./card.js";
import { trainingCard } from "./training.js";

export function modelsView(lifetime) {
  const [versions, training, detail] = [h("div"), task(lifetime), h("div.stack")];
  const showCard = (model) => fill(detail, model && modelCard(model));

  async function refresh() {
    state.models = await get("models", lifetime);
    drawVersions();
    drawPickers();
  }

  function promotion({ name, version, model }) {
    const champion = championOf(name);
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
      `${model.options.method}${isQuick(model) ? " (quick)" : ""}`,
      `${model.dataset}, to ${shortDate(model.until)}`,
      moment(model.created),
      h(
        "div.row.actions",
        null,
        !model.champion && isOperator() && promotion(model),
        button("Ask", () => askModel(model.model, "ask")),
      ),
    ];
    fill(
      versions,
      state.models.length
        ? card(
            "Versions",
            null,
            h(
              "div.scrolls",
              null,
              table(["Model", "Method", "Data", "Trained", ""], newestFirst(state.models).map(row)),
            ),
          )
        : placeholder("No model has been trained yet."),
    );
  }

  const onTrained = async ({ model }) => {
    await refresh();
    showCard(cardOf(model));
  };
  drawVersions();
  showCard(cardOf(state.world?.card.model) ?? newestFirst(state.models)[0]);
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
