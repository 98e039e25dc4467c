// Starts the page, and shows the view that the address names.

import { damaged, readAddress, viewName, writeAddress } from "./address.js";
import { askView } from "./ask/view.js";
import { loadCatalog, openingModel } from "./catalog.js";
import { dataView } from "./data/view.js";
import { attributionView } from "./decide/attribution.js";
import { compareView } from "./decide/compare.js";
import { plansView } from "./decide/plans.js";
import { timingView } from "./decide/timing.js";
import { example } from "./example.js";
import { jobsView } from "./jobs/view.js";
import { keyForm } from "./key.js";
import { newestOnly } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { fill, h } from "./lib/dom.js";
import { failure, loading, placeholder } from "./lib/widgets.js";
import { modelsView } from "./models/view.js";
import { drawPickers } from "./pickers.js";
import { provisos } from "./provisos.js";
import { desk, events, keep, same, scenarioOf, state } from "./state.js";
import { loadWorld } from "./world.js";

const QUESTIONS = new Map([
  ["ask", askView],
  ["compare", compareView],
  ["timing", timingView],
  ["attribution", attributionView],
  ["plans", plansView],
]);
const OPERATIONS = new Map([
  ["data", dataView],
  ["models", modelsView],
  ["jobs", jobsView],
]);

const main = document.querySelector("main");
const nextSignal = newestOnly(new AbortController().signal);

async function show() {
  const signal = nextSignal();
  const name = viewName();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.text} · whatif`;
  }
  document.querySelector("dialog")?.close();
  fill(main, loading());
  const view = await prepare(name, signal).catch(refusal);
  if (signal.aborted) return;
  drawPickers();
  fill(main, view);
}

async function prepare(name, signal) {
  await loadCatalog(signal);
  if (OPERATIONS.has(name)) return OPERATIONS.get(name)(signal);
  const link = readAddress();
  if (link) await enter(link, signal);
  else if (!state.models.length) return welcome();
  else if (!state.world) await enter({ wanted: { model: openingModel().model } }, signal);
  writeAddress();
  events.addEventListener("change", writeAddress, { signal });
  try {
    return h("div.stack", null, provisos(), (QUESTIONS.get(name) ?? askView)(signal));
  } catch (cause) {
    // A question that its form cannot hold would break this view for as long as the tab lasts.
    if (!desk()[name]) throw cause;
    keep({ [name]: undefined });
    throw damaged();
  }
}

/** Make a link's request the current one. Without `edits`, it is the worked example. */
async function enter({ wanted, isExample, shown, questions, isRevisit }, signal) {
  const keys = ["model", "dataset", "system"];
  const isSame = state.world && keys.every((key) => state.world.question[key] === wanted[key]);
  const world = isSame ? state.world : await loadWorld(wanted, signal);
  signal.throwIfAborted();
  const scenario = wanted.edits
    ? { ...scenarioOf(wanted), isExample }
    : { edits: example(world), isExample: true };
  const past = isSame ? [...state.past, state.scenario].filter((old) => !same(old, scenario)) : [];
  Object.assign(state, shown, { world, scenario, past, future: [] });
  keep(isRevisit ? { ...questions, ...desk() } : questions);
  if (!world.card.outcomes.includes(state.outcome)) [state.outcome] = world.card.outcomes;
  if (!state.regions?.every(world.knows)) state.regions = null;
  if (!world.knows(state.charted)) state.charted = null;
}

const welcome = () =>
  placeholder(
    h("h1", null, "No model has been trained yet"),
    h("p", null, "Upload observations and a policy calendar, train on them, and then ask what if."),
    h("a.button.primary", { href: "#data" }, "Upload data"),
  );

function refusal(error) {
  if (error.status === 401) {
    const intro = h("p", null, "Ask its operator for one, or make one with whatif keys create.");
    return placeholder(h("h1", null, "This server needs an API key"), intro, keyForm());
  }
  const afresh = location.hash.includes("?") && h("a.button", { href: "#ask" }, "Start afresh");
  return failure(error, button("Try again", show), afresh);
}

/** A menu closes as a native one does, and an Escape that closes it leaves its dialog open. */
function closeMenus(event) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (event.key) event.preventDefault();
    else if (menu.contains(event.target)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

addEventListener("hashchange", show);
addEventListener("pointerdown", closeMenus);
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(event));
events.addEventListener("catalog", show);
show();
