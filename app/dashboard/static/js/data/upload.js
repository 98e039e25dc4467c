// The form that sends a dataset's files. Each change to it is tried on the server, storing nothing.

import { newestOf } from "../catalog.js";
import { newestOnly, Problem, send } from "../lib/api.js";
import { action, button, checkbox, field, form, input, submit } from "../lib/controls.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { failure, hint, loading, notice } from "../lib/widgets.js";
import { same } from "../state.js";
import { findings } from "./findings.js";
import { inFormWords, optionFields, typedOptions } from "./options.js";
import { sheetChoices } from "./sheets.js";

const FILES = {
  observations: "Observations: a date, a region and outcomes in each row",
  policies: "Policies, unless the observations hold them: region, policy, start, end",
  regions: "Regions (optional): name, population, lat, lon, groups",
  flows: "Flows (optional): origin, destination, weight",
  workbook: "Or one workbook, with a sheet for each",
};

/** The form's `element`, and the `preview` of its files. `onStored` gets the stored version. */
export function uploadForm(lifetime, onStored) {
  const nextSignal = newestOnly(lifetime);
  const [preview, warning] = [h("div.stack.preview"), h("div")];
  const choices = sheetChoices(look);
  const pickers = Object.keys(FILES).map((name) => input("file", name));
  const filled = () => pickers.filter((picker) => picker.files.length);
  const name = input("text", "name", null, { required: true, placeholder: "my-data" });
  const append = checkbox("Add these rows to the newest version of that dataset");
  const element = form(
    "stack",
    () => upload(),
    field("Dataset name", name),
    pickers.map((picker) => field(FILES[picker.name], picker)),
    hint("CSV, gzipped CSV, Parquet, xlsx or Stata."),
    append,
    optionFields(),
    warning,
    h("div.row", null, submit("Upload"), button("Check only", look)),
  );
  /** The sheets of the last preview, and that preview while it is on its way. */
  let [sheets, pending] = [[]];

  async function body(options) {
    const data = new FormData();
    for (const picker of filled()) data.set(picker.name, await intact(picker));
    for (const [key, value] of Object.entries(options)) {
      const values = value?.constructor === Object ? [JSON.stringify(value)] : [value].flat();
      for (const each of values) if (each && each !== "{}") data.append(key, each);
    }
    return data;
  }

  /** Choices count only for headers that the files have, which are known once they are read. */
  async function previewed(signal) {
    const said = choices.options(sheets);
    const target = append.control.checked && { append: true, name: name.value.trim() };
    const options = { ...said, ...typedOptions(new FormData(element)), ...target };
    const found = await send("POST", "datasets/preview", { body: await body(options), signal });
    ({ sheets } = found);
    return same(said, choices.options(sheets)) ? found : previewed(signal);
  }

  async function look() {
    const signal = nextSignal();
    if (!preview.children.length) fill(preview, loading("Reading the files…"));
    preview.ariaBusy = true;
    pending = previewed(signal);
    const view = await pending.then(report, (error) => refusal(error.message));
    if (signal.aborted) return;
    preview.ariaBusy = null;
    keepingFocus(preview, () => fill(preview, view));
  }

  function report(found) {
    const problems = found.problems.map(({ detail }) => detail);
    return [
      problems.length > 0 && refusal(problems.join("\n")),
      choices.draw(found),
      found.findings && findings(found.findings),
    ];
  }

  async function upload(confirmed) {
    // What is stored is what was last shown, unless that could not be read.
    if (!(await pending?.catch(() => null))) await look();
    const { options, problems } = await pending;
    await Promise.all(filled().map(intact));
    if (problems.length) {
      preview.scrollIntoView();
      throw new Problem("Nothing was stored. The problems are listed above the files' first rows.");
    }
    const [appends, typed] = [append.control.checked, name.value.trim()];
    const path = appends ? `datasets/${encodeURIComponent(typed)}/versions` : "datasets";
    const fields = { ...options, ...confirmed, name: !appends && typed };
    const version = await send("POST", path, { body: await body(fields) }).catch((error) => {
      if (error.status !== 409 || appends) throw new Problem(inFormWords(error.message));
      fill(warning, overwriting(error.message));
    });
    if (!version) return;
    for (const picker of pickers) picker.value = "";
    pending = null;
    for (const part of [preview, warning]) fill(part);
    await onStored(version);
  }

  function overwriting(message) {
    const add = () => {
      append.control.click();
      return upload();
    };
    return failure(
      { message: inFormWords(message) },
      button("Add the rows instead", action(add)),
      button(
        "Store these files alone",
        action(() => upload({ replace: "observations" })),
      ),
    );
  }

  /** As the name is typed. On leaving the field, it would move the button that is being pressed. */
  function warn() {
    const known = !append.control.checked && newestOf(name.value.trim());
    const text = "exists. Its next version will hold these files alone, unless you add the rows.";
    fill(warning, known && notice(`${known.dataset} ${text}`));
  }

  function onChange({ target }) {
    if (target.type === "file") sheets = [];
    const matters = target !== name || append.control.checked;
    if (matters && filled().length) look();
  }

  element.addEventListener("input", warn);
  element.addEventListener("change", onChange);
  return { element, preview };
}

const refusal = (message) => failure({ message: inFormWords(message) });

/** A browser will not read a file that was saved again after it was chosen. */
async function intact(picker) {
  const [file] = picker.files;
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      picker.value = "";
      throw new Problem(`${file.name} has changed since you chose it. Choose it again.`);
    });
  return file;
}
