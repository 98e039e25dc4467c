// Names and numbers for labels, axes and tooltips. Edits, cautions and the figures of answers and
// cards come worded from the API.

export const UNANSWERABLE = "nothing reported yet, so no answer";

/** Of the stored columns whose headers have capitals to keep, such as `GDP growth`. */
export const spellings = new Map();

export const spaced = (name) => spellings.get(name) ?? name.replaceAll("_", " ");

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

const bounds = ({ lower, upper }, format = signed) => `${format(lower)} to ${format(upper)}`;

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
