// A day is a whole number, counted from 1970 in UTC so that no time zone can move it.

const DAY_MS = 86_400_000;
const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );

/** The length of a window that is given no end. */
export const WINDOW_DAYS = 84;

export const dayOf = (iso) => Date.parse(iso) / DAY_MS;

/** An unbounded day has no date. */
export const isoOf = (day) =>
  Number.isFinite(day) ? new Date(day * DAY_MS).toISOString().slice(0, 10) : undefined;

export const plusDays = (iso, days) => isoOf(dayOf(iso) + days);

export function longDate(iso) {
  const [year, month, day] = iso.split("-").map(Number);
  return `${day} ${MONTHS[month - 1]} ${year}`;
}

export const shortDate = (iso) => longDate(iso).replace(/([A-Z]\w\w)\w*/, "$1");

export const period = (start, end) => `${shortDate(start)} to ${shortDate(end)}`;

export const moment = (timestamp) =>
  new Date(timestamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const newestFirst = (versions) =>
  versions.toSorted((a, b) => b.created.localeCompare(a.created));
