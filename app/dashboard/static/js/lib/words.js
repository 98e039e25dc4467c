// Names, numbers and edits in words. Edits read as they do in the brief.

import { longDate } from "./days.js";

export const UNANSWERABLE = "nothing reported yet, so no answer";

export const spaced = (name) => name.replaceAll("_", " ");

export const titled = (name) => spaced(name).replace(/^./, (first) => first.toUpperCase());

/** `us` from `us@3`. */
export const bareName = (version) => version.split("@")[0];

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const formats = [];

/** To so many significant figures. */
export function figure(value, digits = 2) {
  formats[digits] ??= new Intl.NumberFormat("en", { maximumSignificantDigits: digits });
  return (value < 0 ? "−" : "") + formats[digits].format(Math.abs(value));
}

/** A total has one more figure than an effect, so that two totals can be told apart. */
export const amount = (value) => figure(value, 3);

export const signed = (value) => (value > 0 ? "+" : "") + figure(value);

export const percent = (share) => `${signed(100 * share)}%`;

/** A share of draws cannot show certainty, and is rounded towards an even chance. */
export const chance = (share) =>
  share > 0.99 ? "over 99%" : share < 0.01 ? "under 1%" : `${50 + Math.trunc(100 * share - 50)}%`;

export const bounds = ({ lower, upper }, format = signed) => `${format(lower)} to ${format(upper)}`;

export const withBounds = (interval, format = signed) =>
  format(interval.median) +
  (interval.lower === interval.upper ? "" : ` (90%: ${bounds(interval, format)})`);

export const duration = (seconds) =>
  seconds > 90 ? `${Math.round(seconds / 60)} min` : `${figure(seconds)} s`;

export function listed(names, most = 4) {
  if (names.length > most) {
    const more = (names.length - most + 1).toLocaleString("en");
    return `${names.slice(0, most - 1).join(", ")} and ${more} more`;
  }
  return [names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" and ");
}

export const shifted = (days) =>
  `${counted(Math.abs(days), "day")} ${days < 0 ? "earlier" : "later"}`;

export function during(start, end) {
  if (!start) return end ? `up to ${longDate(end)}` : "throughout";
  if (start === end) return `on ${longDate(start)}`;
  return `from ${longDate(start)} ${end ? `to ${longDate(end)}` : "onward"}`;
}

export const inRegions = (regions, nameOf) =>
  `in ${regions ? listed(regions.map(nameOf)) : "all regions"}`;

const quoted = (policy) => `“${spaced(policy)}”`;

export function describe(edit, nameOf) {
  const where = inRegions(edit.regions, nameOf);
  const when = during(edit.start, edit.end);
  const begun = edit.start || edit.end ? ` (for starts ${when})` : "";
  const verb = edit.keep_length ? "Move" : "Start";
  switch (edit.op) {
    case "remove":
      return `Lift ${edit.policy ? quoted(edit.policy) : "every policy"} ${where} ${when}`;
    case "add":
      return `Add ${quoted(edit.policy)}${edit.level ? ` at level ${edit.level}` : ""} ${where} ${when}`;
    case "shift":
      return `${verb} ${quoted(edit.policy)} ${shifted(edit.days)} ${where}${begun}`;
    case "reorder": {
      const order = edit.policies.map(quoted).join(edit.gap_days === 0 ? " with " : " before ");
      const gap = edit.gap_days ? `, ${counted(edit.gap_days, "day")} apart,` : "";
      return `${verb} ${order}${gap} ${where}${begun}`;
    }
  }
}
