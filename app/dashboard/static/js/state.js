// What the views share. Whoever changes it calls `update`, and the address and the views follow.

import { bareName } from "./lib/words.js";

const DESKS = "whatif.desks";

export const state = {
  caller: null,
  /** The card of every version. */
  models: [],
  /** Every version, newest first. */
  datasets: [],
  world: null,
  /** A request without its model, which the world names. With `isExample`, it is not the user's. */
  scenario: null,
  past: [],
  future: [],
  outcome: null,
  perCapita: false,
  /** The regions or groups that the timeline shows and edits, or null for all. */
  regions: null,
  /** The region or group whose curves are drawn, or null for those that the answer covers. */
  charted: null,
};

/** Its events: `change` when a choice changes, and `catalog` when models or the key do. */
export const events = new EventTarget();

export function update(change) {
  Object.assign(state, change);
  events.dispatchEvent(new Event("change"));
}

export const isOperator = () => state.caller.role === "operator";

export const scenarioOf = ({ model, dataset, system, ...scenario }) => scenario;

export const request = ({ isExample, ...scenario } = state.scenario) => ({
  ...state.world.question,
  ...scenario,
});

/** What a new edit joins. The opening example gives way to it. */
export const ownEdits = () => (state.scenario.isExample ? [] : state.scenario.edits);

/** Whoever edits one region most likely wants its curves. */
export const focusOn = (regions) => ({
  regions: regions ?? null,
  charted: regions?.length === 1 ? regions[0] : null,
});

export function setScenario(scenario, shown) {
  update({ ...shown, scenario, past: [...state.past, state.scenario], future: [] });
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

/** What has been asked about each dataset, by view. It lasts as long as the tab. */
const desks = () => JSON.parse(sessionStorage.getItem(DESKS)) ?? {};

const subject = ({ dataset, system } = state.world.question) => `${bareName(dataset)} ${system}`;

/** The questions about the present dataset: its `compared` requests, and each view's own. */
export const desk = () => ({ ...desks()[subject()] });

export function keep(questions) {
  const all = { ...desks(), [subject()]: { ...desk(), ...questions } };
  sessionStorage.setItem(DESKS, JSON.stringify(all));
}

/** JSON without defaults and with sorted keys, so that equal requests have equal text. */
export function compact(value) {
  const sorted = (object) =>
    Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, item) =>
    item?.constructor === Object ? sorted(item) : (item ?? undefined),
  );
}

export const same = (a, b) => compact(a) === compact(b);
