// A comparison's options: which is best, each one's row, the gaps between them, and their curves.

import { open } from "../address.js";
import { accumulated } from "../ask/figure.js";
import { briefButton } from "../brief.js";
import { LETTERS, setCompared } from "../comparison.js";
import { outcomeTools, verdict } from "../inquiry.js";
import { axisTitle, banded, chart, dateAxis, rowAxis, SERIES, whiskers } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { shortDate } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { badge } from "../lib/grades.js";
import {
  bearingOn,
  card,
  cautions,
  estimate,
  failure,
  hint,
  notice,
  placeholder,
  table,
} from "../lib/widgets.js";
import { signed, spaced, titled } from "../lib/words.js";
import { state } from "../state.js";

/** The figures of a row. A column is left out if no option has it. */
const COLUMNS = [
  "effect",
  "relative_effect",
  "probability_best",
  "days_above_scenario",
  "cost_per_avoided",
];

const styleOf = ({ name }) => SERIES[LETTERS.indexOf(name)];

export function comparison({ options, paired }) {
  if (!options.length) {
    const text =
      "Make a scenario under Ask and choose “Add to comparison”. Then change it, and add it again.";
    return placeholder(h("h2", null, "Nothing to compare yet"), h("p", null, text));
  }
  const { outcome } = state;
  const remove = (option) =>
    button("Remove", () =>
      setCompared(options.filter((other) => other !== option).map(({ request }) => request)),
    );
  const shown = options.filter(({ answer }) => answer?.summary[outcome]);
  const unshown = (option) => {
    const why = option.error?.message ?? `Its model does not predict ${spaced(outcome)}.`;
    return failure({ message: `${option.name} is left out. ${why}` }, remove(option));
  };
  return [
    outcomeTools(paired && briefButton("comparisons", () => ({ id: paired.id }))),
    rerun(options),
    options.filter((option) => !shown.includes(option)).map(unshown),
    shown.length > 0 && [rows(shown, paired, remove), gaps(shown, paired), charts(shown)],
  ];
}

function rerun(options) {
  const { model, dataset } = state.world.question;
  const onThis = () => setCompared(options.map(({ request }) => ({ ...request, model, dataset })));
  return (
    options.some(({ request }) => request.model !== model || request.dataset !== dataset) &&
    notice(
      `Each option keeps its own versions. This page is on model ${model} and dataset ${dataset}.`,
      button(`Rerun all on ${model}`, onThis),
    )
  );
}

function rows(options, paired, remove) {
  const { outcome } = state;
  const figuresOf = ({ name, answer }) => ({
    ...paired?.options.find((each) => each.name === name).summary[outcome].figures,
    ...answer.summary[outcome].figures,
  });
  const all = Object.assign({}, ...options.map(figuresOf));
  const columns = COLUMNS.filter((key) => all[key]);
  const has = ({ answer }, { text }) => answer.cautions.some((caution) => caution.text === text);
  const isCommon = (caution) => options.every((option) => has(option, caution));
  const row = (option) => {
    const { question, model, as_of, summary, cautions: own } = option.answer;
    const lines = [...question.edits, ...(question.against ?? []).map((t) => `Against: ${t}`)];
    return [
      h("span.letter", { style: { background: styleOf(option).color } }, option.name),
      h(
        "div.stack.tight",
        null,
        lines.length ? lines.map((line) => h("div", null, line)) : question.text,
        cautions(bearingOn(own, outcome).filter((caution) => !isCommon(caution))),
        hint(`${titled(question.over)} · ${model}, data to ${shortDate(as_of)}`),
      ),
      ...columns.map((key) => figuresOf(option)[key] && estimate(figuresOf(option)[key])),
      badge(summary[outcome].grade),
      h(
        "div.row.actions",
        null,
        button("Open", () => open("ask", option.request, { regions: null, charted: null })),
        remove(option),
      ),
    ];
  };
  const [{ answer: first }] = options;
  const unpaired =
    options.length > 1 &&
    "These differ in model, data, regions or baseline, so the gaps between them have no interval.";
  return verdict(
    `${titled(outcome)}, ${first.question.period}`,
    paired?.sentences[outcome],
    bearingOn(first.cautions, outcome).filter(isCommon),
    table(["", "Edits", ...columns.map((key) => all[key].label), "Evidence", ""], options.map(row)),
    hint(
      "Ranges are 90% intervals. The window is shared, so a total can differ from the one under Ask. ",
      !paired && unpaired,
    ),
  );
}

function gaps(options, paired) {
  const named = (name) => options.find((option) => option.name === name).request.edits;
  const row = ({ option, against, figure, sentence }) => {
    const { scenario } = paired.options.find(({ name }) => name === option);
    const look = () => open("ask", { ...scenario, against: named(against) });
    return [`${option} against ${against}`, estimate(figure), sentence, button("Open", look)];
  };
  const own = paired?.differences.filter(({ outcome }) => outcome === state.outcome);
  return (
    paired &&
    card(
      "One against another",
      hint(
        "The same doubts affect both options, so a gap can be clear even where their intervals overlap",
      ),
      table(["Options", "Difference", "In words", ""], own.map(row)),
    )
  );
}

function charts(options) {
  const { outcome, world } = state;
  const curves = options.flatMap((option) => {
    const { date, cumulative_effect: band } = option.answer.series[outcome];
    const line = { ...styleOf(option), width: 2.5 };
    return banded(option.name, date.map(world.grid.plotted), band, line, signed);
  });
  const totals = options.map((option, row) => {
    const [{ effect }, { color }] = [option.answer.summary[outcome], styleOf(option)];
    return {
      x: [effect.median],
      y: [row],
      error_x: whiskers([effect], color),
      marker: { color, size: 12 },
      hoverinfo: "skip",
    };
  });
  const [things, height] = [spaced(outcome), 20];
  return h(
    "div.columns",
    null,
    card(
      `${accumulated(options[0].answer.summary[outcome])} on ${things}`,
      hint("Bands are 90% intervals"),
      chart("Cumulative effect of each scenario", height).draw(curves, {
        showlegend: true,
        hovermode: "x unified",
        xaxis: dateAxis(world.grid),
      }),
    ),
    card(
      "Effect over the window",
      null,
      chart("Total effect of each scenario", height).draw(totals, {
        xaxis: {
          rangemode: "tozero",
          title: axisTitle(`Effect on ${things}, with its 90% interval`),
        },
        yaxis: rowAxis(options.map(({ name }) => name)),
      }),
    ),
  );
}
