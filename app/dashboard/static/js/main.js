// Starts the page, and shows the view that the address names.

import { askView } from "./ask/view.js";
import { example } from "./example.js";
import { keyForm } from "./key.js";
import { ask, get, newestOnly } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { newestFirst } from "./lib/days.js";
import { fill, h } from "./lib/dom.js";
import { failure, loading, placeholder } from "./lib/widgets.js";
import { drawPickers } from "./pickers.js";
import { provisos } from "./provisos.js";
import {
  events,
  readAddress,
  sameRequest,
  scenarioOf,
  state,
  viewName,
  writeAddress,
} from "./state.js";
import { attributionView } from "./views/attribution.js";
import { compareView } from "./views/compare.js";
import { dataView } from "./views/data.js";
import { jobsView } from "./views/jobs.js";
import { modelsView } from "./views/models.js";
import { plansView } from "./views/plans.js";
import { timingView } from "./views/timing.js";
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
  fill(main, loading());
  const view = await prepare(name, signal).catch((error) => () => refusal(error));
  if (signal.aborted) return;
  drawPickers();
  fill(main, view(signal));
}

async function prepare(name, signal) {
  const [caller, models, datasets] = await Promise.all(
    ["me", "models", "datasets"].map((path) => get(path, signal)),
  );
  Object.assign(state, { caller, models, datasets: newestFirst(datasets) });
  if (OPERATIONS.has(name)) return OPERATIONS.get(name);
  const link = readAddress();
  if (link) await enter(link.wanted, link.shown, signal);
  else if (!state.models.length) return welcome;
  else if (!state.world) await enter({ model: newestChampion().model }, {}, signal);
  writeAddress();
  const view = QUESTIONS.get(name) ?? askView;
  return (lifetime) => h("div.stack", null, h("div.columns", null, provisos()), view(lifetime));
}

const newestChampion = () => newestFirst(state.models).find((card) => card.champion);

/** Make a request the current one. Without `edits`, it is the worked example. */
async function enter(wanted, shown, signal) {
  const keys = ["model", "dataset", "system"];
  const isSame = state.world && keys.every((key) => state.world.question[key] === wanted[key]);
  const world = isSame ? state.world : await loadWorld(wanted, signal);
  let scenario = example(world);
  if (wanted.edits) {
    // The server checks a link's scenario, so that only a sound one becomes the state.
    const answer = await ask("scenarios", { ...wanted, ...world.question }, { signal });
    scenario = scenarioOf(answer.request);
  }
  signal.throwIfAborted();
  const past = isSame
    ? [...state.past, state.scenario].filter((old) => !sameRequest(old, scenario))
    : [];
  Object.assign(state, shown, { world, scenario, past, future: [] });
  if (!world.card.outcomes.includes(state.outcome)) [state.outcome] = world.card.outcomes;
  const known = new Set(world.regions.map(({ region }) => region));
  if (!state.regions?.every((region) => known.has(region))) state.regions = null;
  if (!known.has(state.charted)) state.charted = null;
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
