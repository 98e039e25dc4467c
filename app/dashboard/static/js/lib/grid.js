// A dataset's steps, numbered from 0: the only part of the page that knows how long one is.

import { dayOf, firstOfMonth, monthOf, plusDays, shortDate } from "./days.js";
import { counted } from "./words.js";

const YEAR_DAYS = 365.25;
const month = (iso) => shortDate(iso).replace(/^\d+ /, "");
const year = (iso) => iso.slice(0, 4);
const quarter = (iso) => `${year(iso)} Q${Math.ceil(iso.slice(5, 7) / 3)}`;

/**
 * `window` is the API's default window and `lead` a telling head start, both in steps. `stride` is
 * how many steps a key moves a bar with Shift. `name` words a step, and `format` does so in a chart.
 */
const UNITS = {
  day: { days: 1, window: 84, lead: 14, stride: 7, name: shortDate, format: "%-d %b %Y" },
  week: { days: 7, window: 12, lead: 2, stride: 4, name: shortDate, format: "%-d %b %Y" },
  month: { months: 1, window: 24, lead: 6, stride: 12, name: month, format: "%b %Y" },
  quarter: { months: 3, window: 12, lead: 4, stride: 4, name: quarter, format: "%Y Q%q" },
  year: { months: 12, window: 10, lead: 3, stride: 5, name: year, format: "%Y" },
};

/** `first` is the date of step 0. A step is dated by its last day. */
export function timeGrid({ step, first }) {
  const { months = 0, days = (YEAR_DAYS * months) / 12, ...unit } = UNITS[step];
  const last = (n) => {
    if (!Number.isFinite(n)) return undefined;
    if (!months) return plusDays(first, n * days);
    return plusDays(firstOfMonth(monthOf(first) + n * months + 1), -1);
  };
  const holding = (iso) =>
    Math.ceil(
      months ? (monthOf(iso) - monthOf(first)) / months : (dayOf(iso) - dayOf(first)) / days,
    );
  // A year that runs to June is named for that June, whichever of its days is given.
  const name = (iso) => unit.name(months ? last(holding(iso)) : iso);
  return {
    ...unit,
    name,
    step,
    months,
    /** The step that a date falls in. No date is an open end. */
    holding: (iso) => (iso ? holding(iso) : Infinity),
    firstDay: (n) => last(n - 1) && plusDays(last(n - 1), 1),
    lastDay: last,
    /** Where a date goes on a chart. An axis marks the beginnings of months and years. */
    plotted: (iso) => (months ? plusDays(last(holding(iso) - 1), 1) : iso),
    /** The API counts shifts and lengths in days, whatever the step. */
    daysIn: (steps) => Math.sign(steps) * Math.round(Math.abs(steps) * days),
    stepsIn: (count) => Math.round(count / days),
    lasting: (count) =>
      months ? counted(Math.round(count / days), step) : counted(Math.round(count), "day"),
    period: (start, end) => `${name(start)} to ${name(end)}`,
    shifted: (steps) => `${counted(Math.abs(steps), step)} ${steps < 0 ? "earlier" : "later"}`,
  };
}
