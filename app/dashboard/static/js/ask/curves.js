// The card of the curves: whose they are, the chart, and what its shape says.

import { chart } from "../lib/chart.js";
import { button, select } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { GRADES } from "../lib/grades.js";
import { bearingOn, card, hint } from "../lib/widgets.js";
import { titled } from "../lib/words.js";
import { setScenario, state, update } from "../state.js";
import { capacity } from "./capacity.js";
import { figureOf } from "./figure.js";
import { summaryOf, unit, whose } from "./scale.js";
import { slide } from "./slide.js";

/** Outside epidemics an effect stays where the edits are, and is lost in the curves of all regions. */
export const isLocal = ({ over, thresholds }) => !state.world.isEpidemic && !over && !thresholds;

export function curves() {
  const { world } = state;
  const [title, footing, more] = [h("span", null, "Baseline and scenario"), hint(), capacity()];
  const plot = chart("Observed, baseline and scenario, and below them the effect", 26.5);
  const options = world.places.map((place) => [place, world.nameOf(place)]);
  const choice = select("charted", [["", "All regions"], ...options], state.charted, {
    "aria-label": "Region of the curves",
    onchange: () => update({ charted: choice.value || null }),
  });
  const element = card(title, options.length > 1 && choice, plot, footing, more.element);
  element.classList.add("result");
  let shown;

  const captionOf = (answer) =>
    `${titled(state.outcome)}${unit(answer)} by ${answer.step}, ${whose(answer)}`;

  function show(answered) {
    const { answer, charted, observed } = (shown = answered);
    const { over } = charted.request;
    const lead = () => setScenario({ ...state.scenario, over, thresholds: undefined });
    choice.options[0].text = isLocal(answer.request) ? "Edited regions" : titled(whose(answer));
    choice.value = state.charted ?? "";
    fill(title, captionOf(charted));
    fill(
      footing,
      state.charted &&
        charted !== answer && [
          h("strong", null, summaryOf(charted).sentence),
          " ",
          button("Make this the answer", lead, { class: "link" }),
          " ",
        ],
      "Bands are 90% intervals.",
    );
    more.show(charted);
    plot.draw(...figureOf(charted, observed));
  }

  /** The chart with the whole question and its cautions, to stand on a slide of its own. */
  function png() {
    const { answer, charted } = shown;
    const { edits, against, period } = answer.question;
    const { sentence, grade } = summaryOf(charted);
    const versions = `model ${answer.model}, dataset ${answer.dataset}`;
    return slide(plot, {
      title: sentence,
      lines: [
        ...edits,
        ...(against ?? []).map((line) => `Against: ${line}`),
        summaryOf(answer).sentence !== sentence && summaryOf(answer).sentence,
      ],
      cautions: bearingOn(charted.cautions, state.outcome).map(({ text }) => text),
      caption: [captionOf(charted), period, "bands are 90% intervals", GRADES[grade], versions],
    });
  }
  return { element, show, png };
}
