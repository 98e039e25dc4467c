// Whether the page has been overtaken by a newer champion or newer data.

import { open, viewName } from "./address.js";
import { championOf, newestOf } from "./catalog.js";
import { button } from "./lib/controls.js";
import { shortDate } from "./lib/days.js";
import { h } from "./lib/dom.js";
import { notice } from "./lib/widgets.js";
import { askModel } from "./pickers.js";
import { request, state } from "./state.js";

export function provisos() {
  const { card, question } = state.world;
  const [champion, newest] = [championOf(card.name) ?? card, newestOf(question.dataset)];
  const askChampion = () => askModel(champion.model, viewName());
  const useNewest = () =>
    open(
      viewName(),
      { ...request(), dataset: newest.dataset },
      { example: state.scenario.isExample },
    );
  return h(
    "div.columns",
    null,
    champion.model !== card.model &&
      notice(
        `This is model ${card.model}. The champion is ${champion.model}.`,
        button("Ask the champion", askChampion),
      ),
    newest.dataset !== question.dataset &&
      notice(
        `This is dataset ${question.dataset}. The newest, ${newest.dataset}, runs to ${shortDate(newest.last)}.`,
        button("Use the newer data", useNewest),
      ),
  );
}
