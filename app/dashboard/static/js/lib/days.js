// Dates. A day is a whole number, counted from 1970 in UTC so that no time zone can move it.

export const DAY_MS = 86_400_000;
export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const dayOf = (iso) => Date.parse(iso) / DAY_MS;

const isoOf = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);

export const plusDays = (iso, days) => isoOf(dayOf(iso) + days);

/** Months are counted from the year 0. */
export const monthOf = (iso) => 12 * iso.slice(0, 4) + Number(iso.slice(5, 7)) - 1;

export const firstOfMonth = (month) => isoOf(Date.UTC(2000, month - 12 * 2000) / DAY_MS);

export function shortDate(iso) {
  const [year, month, day] = iso.split("-").map(Number);
  return `${day} ${MONTHS[month - 1]} ${year}`;
}

export const moment = (timestamp) =>
  new Date(timestamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const newestFirst = (versions) =>
  versions.toSorted((a, b) => b.created.localeCompare(a.created));
