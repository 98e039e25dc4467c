// The reading options that are not about one column, and the form's words for every option.

import { field, input, select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { hint } from "../lib/widgets.js";

const TEXTS = {
  values: ["Outcome in a table with a column for each date", "cases"],
  time_zone: ["Time zone", "Europe/Berlin"],
  encoding: ["Text encoding", "utf-8"],
};
const LISTS = {
  region_columns: ["Columns that together name a region", "county, state"],
  leave_out: ["Regions or rows to leave out", "World, type=nation"],
  policy_columns: ["Columns that are policies", "masks, alert>=3"],
  blank_is_zero: ["Columns whose blanks mean 0"],
  as_reported: ["Columns to take as reported"],
  replace: ["Tables to replace whole", "policies"],
};
const CHOICES = {
  date_order: ["Order of dates", ["day_first", "Day first"], ["month_first", "Month first"]],
  decimal: ["Decimal mark", ["point", "Point"], ["comma", "Comma"]],
  week_dated_by: ["A week's date", ["last_day", "Its last day"], ["first_day", "Its first day"]],
  week_numbers: ["Week numbers", ["iso", "ISO: to Sunday"], ["mmwr", "MMWR: to Saturday"]],
};

/** The options that are set in the table of a file's first rows. */
const IN_THE_PREVIEW = {
  sheets: "Sheet holds",
  columns: "Read as",
  ignore: "Read as: leave out",
  kinds: "Holds",
  cumulative: "Holds: running totals",
  not_cumulative: "Holds: counts",
};

const LABELS = new Map([
  ...Object.entries({ ...TEXTS, ...LISTS, ...CHOICES }).map(([name, [label]]) => [name, label]),
  ...Object.entries(IN_THE_PREVIEW),
]);

/** The API names options in backticks. */
export const inFormWords = (message) =>
  message.replace(/`(\w+)`/g, (whole, name) =>
    LABELS.has(name) ? `“${LABELS.get(name)}”` : whole,
  );

export const optionFields = () =>
  h(
    "details",
    null,
    h("summary", null, "How to read the files"),
    hint("Separate several names with commas."),
    h(
      "div.fields",
      null,
      Object.entries(CHOICES).map(([name, [label, ...choices]]) =>
        field(label, select(name, [["", "As found"], ...choices])),
      ),
      Object.entries({ ...LISTS, ...TEXTS }).map(([name, [label, placeholder]]) =>
        field(label, input("text", name, null, { placeholder })),
      ),
    ),
  );

/** Those that were filled in. */
export function typedOptions(data) {
  const items = (text) => text.split(",").flatMap((item) => item.trim() || []);
  return Object.fromEntries(
    Object.keys({ ...TEXTS, ...LISTS, ...CHOICES })
      .filter((name) => data.get(name).trim())
      .map((name) => [name, name in LISTS ? items(data.get(name)) : data.get(name).trim()]),
  );
}
