// Model versions: training, promoting, rolling back and deleting, and each one's card.

import { addressed } from "../address.js";
import { cardOf, championOf, isQuick, loadCatalog, openingModel } from "../catalog.js";
import { deleteButton } from "../deletion.js";
import { send } from "../lib/api.js";
import { action, button } from "../lib/controls.js";
import { moment, newestFirst, shortDate } from "../lib/days.js";
import { fill, h } from "../lib/dom.js";
import { card, heading, placeholder, table, toast } from "../lib/widgets.js";
import { askModel, drawPickers } from "../pickers.js";
import { isOperator, state } from "../state.js";
import { modelCard } from "./card.js";
import { trainingCard } from "./training.js";

export function modelsView(lifetime) {
  const [versions, detail] = [h("div"), h("div.stack")];
  const showCard = (model) => fill(detail, model && modelCard(model));
  const training = isOperator() && trainingCard(addressed("train"), lifetime, turnTo);

  /** After the catalog has changed: the versions as they now stand, and one's card. */
  async function turnTo(model) {
    await loadCatalog(lifetime);
    drawVersions();
    drawPickers();
    showCard(cardOf(model));
  }

  function promotion({ name, version, model }) {
    const promote = async () => {
      await send("PUT", `models/${encodeURIComponent(name)}/champion`, { body: { version } });
      training.dismiss();
      await turnTo(model);
      toast(`${model} is now the champion.`);
    };
    const isOlder = version < championOf(name)?.version;
    return button(isOlder ? "Roll back to this" : "Promote", action(promote));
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
        deleteButton("models", model.model),
      ),
    ];
    const headers = ["Model", "Method", "Data", "Trained", ""];
    const list = h("div.scrolls", null, table(headers, newestFirst(state.models).map(row)));
    fill(
      versions,
      state.models.length
        ? card("Versions", null, list)
        : placeholder("No model has been trained yet."),
    );
  }

  drawVersions();
  showCard((state.world && championOf(state.world.card.name)) ?? openingModel());
  return h(
    "div.stack",
    null,
    heading(
      "Models",
      "The champion is the version that answers when a model is named without a number. Links and briefs name the exact version.",
    ),
    training && training.element,
    versions,
    detail,
  );
}
