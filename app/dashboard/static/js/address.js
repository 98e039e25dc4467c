// The address: a view, the scenario with its model, what is shown, and the view's own question.

import { Problem } from "./lib/api.js";
import { button, field, input } from "./lib/controls.js";
import { dialog, toast } from "./lib/widgets.js";
import { compact, desk, request, state } from "./state.js";

export const viewName = () => location.hash.slice(1).split("?")[0] || "ask";

/** A parameter of the address. */
export const addressed = (name) => new URLSearchParams(location.hash.split("?")[1]).get(name);

function address(view, scenario, shown, asked) {
  const { outcome, perCapita, regions, charted } = state;
  const show = { outcome, perCapita: perCapita || null, regions, charted, ...shown };
  const parts = Object.entries({ scenario, show, asked }).filter(([, part]) => part);
  return `#${view}?${new URLSearchParams(parts.map(([name, part]) => [name, compact(part)]))}`;
}

/** Go to a view with a request, which may be of another model, and with what to show of it. */
export function open(view, wanted, shown) {
  location.hash = address(view, wanted, shown);
}

export function writeAddress() {
  const { compared, [viewName()]: asked } = desk();
  const shown = { compared, example: state.scenario.isExample || null };
  history.replaceState({ isOwn: true }, "", address(viewName(), request(), shown, asked));
}

export const damaged = () =>
  new Problem("This link is damaged or cut short. Ask its sender for the whole of it.");

/** The request, the choices and the questions in the address, if it has them. */
export function readAddress() {
  if (!addressed("scenario")) return null;
  try {
    const [wanted, show, asked] = ["scenario", "show", "asked"].map((name) =>
      JSON.parse(addressed(name)),
    );
    const { outcome, perCapita, regions, charted, compared, example } = show ?? {};
    return {
      wanted: { ...wanted, model: wanted.model.trim(), edits: wanted.edits?.map(Object) },
      isExample: example === true,
      shown: {
        outcome,
        perCapita: perCapita === true,
        regions: regions?.length ? regions.map(String) : null,
        charted,
      },
      questions: JSON.parse(compact({ compared: compared?.map(Object), [viewName()]: asked })),
      /** A page that Back or a reload returns to may be older than the questions since asked. */
      isRevisit: history.state?.isOwn === true,
    };
  } catch {
    throw damaged();
  }
}

export const linkButton = () => button("Copy link", copyLink);

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast(`Link copied. It restores this question on ${state.world.card.model}.`);
  } catch {
    // A page served over plain HTTP has no clipboard.
    const link = input("text", "link", location.href, { readonly: true });
    dialog("Link to this question", field("Copy this address", link));
    link.select();
  }
}
