// A file's first rows, over which the user says which sheet and which column is which.

import { field, named, select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { card } from "../lib/widgets.js";

/** A table with a column for each date has thousands, and they are all alike. */
const MOST_COLUMNS = 60;
/** No role has this name, since it has a space. */
const LEAVE_OUT = "leave out";
/** Columns of these names are modelled as an epidemic's. */
const COUNTS = ["cases", "deaths"];
const CONTENTS = [
  ["", "As found"],
  ["count", "Counts"],
  ["cumulative", "Running totals"],
  ["stock", "A stock, like beds in use"],
  ["rate", "A rate or an average"],
];

/** What the user has said. It outlasts the files, so that a corrected one needs no new answers. */
export function sheetChoices(onChange) {
  const [tables, roles, contents] = [new Map(), new Map(), new Map()];
  const keyOf = ({ table }, header) => `${table}.${header}`;

  /** The reading options that follow from it, for the sheets and headers of a preview. */
  function options(sheets) {
    const said = {
      sheets: {},
      columns: {},
      kinds: {},
      ignore: [],
      cumulative: [],
      not_cumulative: [],
    };
    // Once one sheet is named the server guesses no others, so its guesses are sent under the choices.
    const chosen = sheets.filter(({ sheet }) => tables.has(sheet));
    const guessed = sheets.filter(({ sheet }) => chosen.length && sheet && !tables.has(sheet));
    for (const { sheet, table } of [...guessed, ...chosen]) {
      const held = tables.get(sheet) ?? table;
      if (held) said.sheets[held] = sheet;
    }
    for (const sheet of sheets) {
      sheet.headers.forEach((header, i) => {
        const key = keyOf(sheet, header);
        const [role, content] = [roles.get(key), contents.get(key)];
        if (role === LEAVE_OUT) return said.ignore.push(header);
        if (role !== undefined) said.columns[key] = role || header;
        const name = (role ?? sheet.roles[i]) || header;
        if (content) said.kinds[name] = content === "cumulative" ? "count" : content;
        return content && said[content === "cumulative" ? content : "not_cumulative"].push(name);
      });
    }
    return said;
  }

  /** With `rivals`, those of them that had the same answer lose it. */
  const choice = (label, answers, key, items, shown, rivals = []) =>
    select(null, items, shown ?? answers.get(key) ?? "", {
      "aria-label": label,
      "data-key": label,
      onchange({ target: { value } }) {
        const isSole = value && value !== LEAVE_OUT;
        for (const rival of rivals)
          if (isSole && answers.get(rival) === value) answers.delete(rival);
        answers.set(key, value);
        onChange();
      },
    });

  function columns(sheet, known) {
    const headers = sheet.headers.slice(0, MOST_COLUMNS);
    const keys = headers.map((header) => keyOf(sheet, header));
    const isObserved = sheet.table === "observations";
    const names = [...new Set([...known, ...(isObserved ? COUNTS : [])])];
    const items = [["", "Its own name"], ...named(names), [LEAVE_OUT, "Leave out"]];
    const head = (header, i) => {
      const said = roles.get(keys[i]);
      const role = said === LEAVE_OUT ? said : (sheet.roles[i] ?? said);
      const hasValues = isObserved && (!role || COUNTS.includes(role));
      return [
        field(
          "Read as",
          choice(`Read ${header} of ${sheet.table} as`, roles, keys[i], items, role, keys),
        ),
        hasValues && field("Holds", choice(`${header} holds`, contents, keys[i], CONTENTS)),
      ];
    };
    return h(
      "tr",
      null,
      headers.map((header, i) => h("td", null, head(header, i))),
    );
  }

  function sheetCard(sheet, found) {
    const cells = (tag, row) =>
      h(
        "tr",
        null,
        row.slice(0, MOST_COLUMNS).map((text) => h(tag, null, text)),
      );
    const items = [["", "Nothing"], ...named(Object.keys(found.roles))];
    const rivals = found.sheets.map((other) => other.sheet);
    const label = `Sheet ${sheet.sheet} holds`;
    const holds = sheet.sheet && choice(label, tables, sheet.sheet, items, sheet.table, rivals);
    const rows = h(
      "table.sheet",
      null,
      sheet.table && columns(sheet, found.roles[sheet.table]),
      cells("th", sheet.headers),
      sheet.rows.map((row) => cells("td", row)),
    );
    return card(
      [sheet.file, sheet.sheet && `, sheet ${sheet.sheet}`],
      holds && h("label.row", null, "Sheet holds", holds),
      h("div.sideways", { tabindex: 0 }, rows),
    );
  }

  return { options, draw: (found) => found.sheets.map((sheet) => sheetCard(sheet, found)) };
}
