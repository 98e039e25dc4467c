// What bears on every answer of the chosen model, and so stands above each question.

import { button } from "./lib/controls.js";
import { shortDate } from "./lib/days.js";
import { notice } from "./lib/widgets.js";
import { bareName } from "./lib/words.js";
import { askModel } from "./pickers.js";
import { championOf, open, request, state, viewName } from "./state.js";

export const isQuick = (card) => card.options.effort === "quick";

export function provisos() {
  const {
    card,
    question: { dataset },
  } = state.world;
  const champion = championOf(card.name);
  const newest = state.datasets.find((each) => bareName(each.dataset) === bareName(dataset));
  const askChampion = () => askModel(champion.model, viewName());
  const useNewest = () => open(viewName(), { ...request(), dataset: newest.dataset });
  return [
    isQuick(card) &&
      notice(
        `Model ${card.model} had only a quick training. Train it in full before briefing anyone.`,
      ),
    champion.model !== card.model &&
      notice(
        `This is model ${card.model}. The champion is ${champion.model}.`,
        button("Ask the champion", askChampion),
      ),
    newest.dataset !== dataset &&
      notice(
        `This is dataset ${dataset}. The newest, ${newest.dataset}, runs to ${shortDate(newest.last)}.`,
        button("Use the newer data", useNewest),
      ),
  ];
}
