// What to do: recommended plans on their front of cost against effect.

import { open } from "../address.js";
import { inquiry, resultTools, verdict } from "../inquiry.js";
import { Problem } from "../lib/api.js";
import { axisTitle, chart, COLOUR, literal, whiskers } from "../lib/chart.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { weakest } from "../lib/grades.js";
import { commission } from "../lib/jobs.js";
import {
  bearingOn,
  card,
  cautions,
  estimate,
  footnotes,
  heading,
  hint,
  reasons,
  table,
} from "../lib/widgets.js";
import { counted, listed, spaced, titled } from "../lib/words.js";
import { planForm } from "./plan-form.js";

const COLUMNS = ["cost", "effect", "cost_per_avoided", "probability_of_beating_baseline"];

export function plansView(lifetime) {
  const { form, read } = planForm();
  const invitation = "Choose the policies to consider and what each costs, and search.";
  return h(
    "div.stack",
    null,
    heading(
      "What should we do?",
      "Plans that add policies where and when they help most for their cost.",
    ),
    h(
      "div.columns.wide-right",
      null,
      h("section.card", null, form),
      inquiry(lifetime, { form, read, invitation, answer: search, draw: recommended }),
    ),
  );
}

async function search(question, how) {
  if (!question.candidates.length) throw new Problem("Tick at least one policy.");
  return (await commission("recommendations", question, how)).result;
}

const openPlan = ({ scenario }, outcome) =>
  open("ask", scenario, { outcome, regions: null, charted: null });

function recommended(found) {
  const leftOut = found.left_out.map(({ policy, reason }) => `${titled(policy)}: ${reason}`);
  const notes = [...leftOut, ...footnotes(found)];
  const hasPlans = found.plans.length > 0;
  return [
    resultTools(),
    verdict(
      found.question,
      found.sentence,
      bearingOn(found.cautions, found.outcome),
      hasPlans && [
        front(found),
        hint("Whiskers are 90% intervals. Click a point to open its plan in the editor."),
      ],
    ),
    hasPlans &&
      card(
        "Best plans",
        null,
        planTable(found, found.plans, true),
        hint(
          "Plans are ranked by their median effect, whatever they cost. Where two are close, either could be the better one.",
        ),
        h(
          "details",
          null,
          h("summary", null, "The best plan at each cost, cheapest first"),
          planTable(found, found.front),
        ),
      ),
    notes.length > 0 && card("Left out, and what the plans rest on", null, reasons(notes)),
  ];
}

function planTable({ outcome, cautions: common }, plans, isRanked) {
  const all = Object.assign({}, ...plans.map((plan) => plan.figures));
  const columns = COLUMNS.filter((key) => all[key]);
  // The badge says what the caution about evidence would.
  const isOwn = ({ kind, text }) =>
    kind !== "evidence" && !common.some((caution) => caution.text === text);
  const what = ({ policies, edits, evidence, cautions: own }, rank) => [
    h("strong", null, titled(listed(policies, Infinity))),
    h(
      "details",
      { open: isRanked && rank === 0 },
      h(
        "summary",
        null,
        weakest(evidence, outcome),
        ` Where and when: ${counted(edits.length, "edit")}`,
      ),
      reasons(edits),
    ),
    cautions(bearingOn(own, outcome).filter(isOwn)),
  ];
  const row = (plan, rank) => [
    isRanked && h("span.letter", null, rank + 1),
    what(plan, rank),
    ...columns.map((key) => plan.figures[key] && estimate(plan.figures[key])),
    button("Open", () => openPlan(plan, outcome)),
  ];
  return table(["", "Adds", ...columns.map((key) => all[key].label), ""], plans.map(row));
}

function front({ front: cheapest, plans, outcome }) {
  const trace = (name, items) => ({
    name,
    x: items.map((plan) => plan.cost),
    y: items.map((plan) => plan.effect.median),
    hovertext: items.map(({ policies, figures, sentence }) =>
      [titled(listed(policies)), `Cost ${figures.cost.value}`, sentence].map(literal).join("<br>"),
    ),
    hoverinfo: "text",
    error_y: whiskers(
      items.map((plan) => plan.effect),
      COLOUR.whisker,
    ),
  });
  const traces = [
    {
      ...trace("No cheaper plan does as well", cheapest),
      mode: "lines+markers",
      line: { color: COLOUR.baseline },
      marker: { size: 8 },
    },
    {
      ...trace("Best plans", plans),
      mode: "markers+text",
      text: plans.map((_, rank) => rank + 1),
      textfont: { color: "#fff" },
      marker: { color: COLOUR.scenario, size: 19, line: { color: "#fff", width: 1 } },
    },
  ];
  const plot = chart("Cost against effect", 22).draw(traces, {
    showlegend: true,
    hovermode: "closest",
    xaxis: { title: axisTitle("Cost"), rangemode: "tozero" },
    yaxis: { title: axisTitle(`Effect on ${spaced(outcome)}`), rangemode: "tozero" },
  });
  plot.onpoint = ({ curveNumber, pointIndex }) =>
    openPlan([cheapest, plans][curveNumber][pointIndex], outcome);
  return plot;
}
