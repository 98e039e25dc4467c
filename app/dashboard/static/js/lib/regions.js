// Choosing regions and groups of them. `null` means all of them.

import { button, checkbox } from "./controls.js";
import { fill, h, keepingFocus } from "./dom.js";
import { hint } from "./widgets.js";
import { counted, listed } from "./words.js";

const LISTED = 80;

export function regionPicker(world, initial, onChange) {
  const summary = h("summary");
  const list = h("div.choices");
  const search = h("input", {
    type: "search",
    placeholder: "Find a region",
    "aria-label": "Find a region",
    oninput: drawList,
    onkeydown: chooseMatches,
  });
  const all = button("All regions", () => choose([]));
  const panel = h("div.panel", null, h("div.row", null, search, all), list);
  const element = h("details.menu.regions", { ontoggle: opened }, summary, panel);

  function opened() {
    search.value = "";
    drawList();
    if (element.open) search.focus();
  }

  /** The nearest first: the whole of a code or name, then its beginning, then any part. */
  function matches() {
    const typed = search.value.trim().toLowerCase();
    const passing = (test) =>
      world.places.filter((place) =>
        [place, world.nameOf(place)].some((text) => test(text.toLowerCase())),
      );
    return [
      ...new Set([
        ...passing((text) => text === typed),
        ...passing((text) => text.startsWith(typed)),
        ...passing((text) => text.includes(typed)),
      ]),
    ];
  }

  function chooseMatches(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const [first] = matches();
    if (first) toggle(first);
    search.select();
  }

  function toggle(region) {
    const chosen = element.value ?? [];
    choose(chosen.includes(region) ? chosen.filter((r) => r !== region) : [...chosen, region]);
  }

  function choose(places) {
    element.show(places.length ? places.toSorted() : null);
    element.dispatchEvent(new Event("input", { bubbles: true }));
    onChange?.(element.value);
  }

  function drawList() {
    if (!element.open) return;
    const found = matches();
    const chosen = new Set(element.value);
    const choice = (region) =>
      checkbox([world.nameOf(region), world.groups.includes(region) && hint("group")], {
        checked: chosen.has(region),
        "data-key": region,
        onchange: () => toggle(region),
      });
    const rest = found.length > LISTED && hint(`${found.length - LISTED} more. Type to find them.`);
    const none = !found.length && hint("No region has that name.");
    keepingFocus(list, () => fill(list, found.slice(0, LISTED).map(choice), rest, none));
  }

  element.show = (regions) => {
    element.value = regions;
    const everywhere =
      world.regions.length > 1
        ? `All ${counted(world.regions.length, "region")}`
        : world.nameOf(world.regions[0].region);
    fill(summary, regions ? listed(regions.map(world.nameOf), 2) : everywhere);
    drawList();
  };
  element.show(initial ?? null);
  return element;
}

export const regionField = (picker, label = "Regions") =>
  h("div.field", null, h("span", null, label), picker);
