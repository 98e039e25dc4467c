// An interval is a `median`, `lower` and `upper`. A band has a list of each, with null for a gap.

export const intervalAt = ({ median, lower, upper }, i) => ({
  median: median[i],
  lower: lower[i],
  upper: upper[i],
});

/** From a table's rows, which have the columns `name`, `name_lower` and `name_upper`. */
export function bandOf(rows, name) {
  const column = (suffix) => rows.map((row) => row[name + suffix]);
  return { median: column(""), lower: column("_lower"), upper: column("_upper") };
}

/** An interval, or a band, times a factor. */
export function scaled({ median, lower, upper }, factor) {
  const times = (value) => (Array.isArray(value) ? value.map(times) : value && value * factor);
  return { median: times(median), lower: times(lower), upper: times(upper) };
}

/** Whether an effect could be a rise or a fall. */
export const isUnclear = ({ lower, upper }) => lower < upper && lower <= 0 && 0 <= upper;
