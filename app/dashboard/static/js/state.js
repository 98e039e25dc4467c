// What the views share. The address holds all of it that a link must restore.

import { Problem } from "./lib/api.js";
import { dayOf } from "./lib/days.js";

export const MOST_COMPARED = 4;

export const state = {
  caller: null,
  /** The card of every version. */
  models: [],
  /** Every version, newest first. */
  datasets: [],
  world: null,
  /** `edits`, `start`, `end` and `as_of`. The world says which model is asked. */
  scenario: null,
  past: [],
  future: [],
  outcome: null,
  perCapita: false,
  /** The regions that the timeline shows and edits, or null for all. */
  regions: null,
  /** The region whose curves are drawn, or null for the sum of all. */
  charted: null,
  /** Whole requests, since each keeps its own model version. */
  compared: [],
};

/** Its events: `change` when a choice changes, and `catalog` when models or the key do. */
export const events = new EventTarget();

export const isOperator = () => state.caller.role === "operator";

export const cardOf = (model) => state.models.find((card) => card.model === model);

export const championOf = (name) =>
  state.models.find((card) => card.name === name && card.champion);

export const request = () => ({ ...state.world.question, ...state.scenario });

/** What other questions take over from the scenario. */
export const question = () => ({ ...state.world.question, as_of: state.scenario.as_of });

/** The last day whose data are used. */
export const lastKnown = () =>
  state.scenario.as_of ? dayOf(state.scenario.as_of) : state.world.last;

export function update(change) {
  Object.assign(state, change);
  writeAddress();
  events.dispatchEvent(new Event("change"));
}

/** Whoever edits one region most likely wants its curves. */
export const chooseRegions = (regions) =>
  update({ regions, charted: regions?.length === 1 ? regions[0] : null });

export function setScenario(scenario) {
  update({ scenario, past: [...state.past, state.scenario], future: [] });
}

export function undo() {
  const { past, scenario, future } = state;
  if (past.length)
    update({ scenario: past.at(-1), past: past.slice(0, -1), future: [scenario, ...future] });
}

export function redo() {
  const { past, scenario, future } = state;
  if (future.length)
    update({ scenario: future[0], past: [...past, scenario], future: future.slice(1) });
}

export const scenarioOf = ({ edits, start, end, as_of }) => ({ edits, start, end, as_of });

/** Go to a view with a request, which may be of another model. */
export function open(view, wanted) {
  location.hash = address(view, wanted);
}

export const viewName = () => location.hash.slice(1).split("?")[0] || "ask";

/** JSON without defaults and with sorted keys, so that equal requests have equal text. */
function compact(value) {
  const sorted = (object) =>
    Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, item) => {
    if (item === false || item === null) return undefined;
    return item?.constructor === Object ? sorted(item) : item;
  });
}

export const sameRequest = (a, b) => compact(a) === compact(b);

/** A parameter of the address. */
export const addressed = (name) => new URLSearchParams(location.hash.split("?")[1]).get(name);

function address(view, wanted) {
  const { outcome, perCapita, regions, charted, compared } = state;
  const shown = {
    outcome,
    perCapita,
    regions,
    charted,
    compared: compared.length ? compared : null,
  };
  return `#${view}?${new URLSearchParams({ scenario: compact(wanted), show: compact(shown) })}`;
}

export function writeAddress() {
  if (state.world) history.replaceState(null, "", address(viewName(), request()));
}

/** The request and the choices in the address, if it has them. */
export function readAddress() {
  if (!addressed("scenario")) return null;
  try {
    const wanted = JSON.parse(addressed("scenario"));
    const given = JSON.parse(addressed("show") ?? "{}");
    const { outcome, perCapita, regions, charted, compared = [] } = given;
    const shown = {
      outcome,
      perCapita: perCapita === true,
      regions: regions?.length ? regions.map(String) : null,
      charted,
      compared: compared
        .slice(0, MOST_COMPARED)
        .map((each) => ({ ...each, dataset: String(each.dataset) })),
    };
    return { wanted: { ...wanted, model: wanted.model.trim() }, shown };
  } catch {
    throw new Problem("This link is damaged or cut short. Ask its sender for the whole of it.");
  }
}
