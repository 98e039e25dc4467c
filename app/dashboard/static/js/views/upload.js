// The form that sends a dataset's files.

import { checkbox, field, form, input, select, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { hint } from "../lib/widgets.js";

const FILES = {
  observations: "Observations: date, region, then counts",
  policies: "Policies: region, policy, start, end",
  regions: "Regions (optional): name, population, lat, lon",
  flows: "Flows (optional): origin, destination, weight",
  workbook: "Or one workbook, with a sheet for each",
};
const LISTS = {
  cumulative: "Running totals (cumulative)",
  not_cumulative: "Not running totals (not_cumulative)",
  policy_columns: "On/off columns (policy_columns)",
  ignore: "Columns to leave out (ignore)",
  replace: "Tables to replace whole, when adding rows (replace)",
};
const CHOICES = {
  date_order: ["Dates (date_order)", ["day_first", "Day first"], ["month_first", "Month first"]],
  decimal: ["Decimal mark (decimal)", ["point", "Point"], ["comma", "Comma"]],
  week_dated_by: [
    "A week's date (week_dated_by)",
    ["last_day", "Its last day"],
    ["first_day", "Its first day"],
  ],
};

const items = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** `onSend(path, body)` gets the call to make. */
export function uploadForm(onSend) {
  function send(data, pressed) {
    for (const name of Object.keys(LISTS)) {
      const values = items(data.get(name));
      data.delete(name);
      for (const value of values) data.append(name, value);
    }
    const pairs = items(data.get("columns")).map((pair) =>
      pair.split("=").map((side) => side.trim()),
    );
    data.set(
      "columns",
      pairs.length
        ? JSON.stringify(Object.fromEntries(pairs.map(([from, to = ""]) => [from, to])))
        : "",
    );
    const [name, appends] = [data.get("name"), data.has("append")];
    data.delete("append");
    if (pressed.value === "check") return onSend("datasets/check", data);
    if (!appends) return onSend("datasets", data);
    data.delete("name");
    return onSend(`datasets/${encodeURIComponent(name)}/versions`, data);
  }

  const options = h(
    "div.fields",
    null,
    field(
      "Rename headers (columns)",
      input("text", "columns", null, { placeholder: "state=region, day=date" }),
    ),
    Object.entries(LISTS).map(([name, label]) => field(label, input("text", name))),
    Object.entries(CHOICES).map(([name, [label, ...choices]]) =>
      field(label, select(name, [["", "Not given"], ...choices])),
    ),
    field("Text encoding (encoding)", input("text", "encoding", null, { placeholder: "utf-8" })),
  );
  return form(
    "stack",
    send,
    field("Dataset name", input("text", "name", null, { required: true, placeholder: "my-data" })),
    Object.entries(FILES).map(([name, label]) => field(label, input("file", name))),
    checkbox("Add these rows to the newest version of that dataset", { name: "append" }),
    h(
      "details",
      null,
      h("summary", null, "How to read the files"),
      hint("Separate several names with commas."),
      options,
    ),
    h(
      "div.row",
      null,
      submit("Upload"),
      h("button", { value: "check", formnovalidate: true }, "Check only"),
    ),
    hint("CSV, gzipped CSV, Parquet or xlsx."),
  );
}
