// What the server is doing and has done: jobs, workers, and the record of changes.

import { get, query, send } from "../lib/api.js";
import { action, button, field, form, input, select } from "../lib/controls.js";
import { moment } from "../lib/days.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { isActive } from "../lib/jobs.js";
import { cancelButton } from "../lib/task.js";
import { card, dialog, failure, heading, hint, loading, table, toast } from "../lib/widgets.js";
import { counted, duration, titled } from "../lib/words.js";
import { isOperator, state } from "../state.js";

const REFRESH_MS = 1500;
/** As many as anyone scrolls through. The filters find older ones. */
const limit = 100;
const LONG = "training evaluation batch attribution recommendation comparison".split(" ");
const KINDS = [
  [String(LONG), "Long jobs"],
  ["", "Every kind"],
  ...[...LONG, "scenario"].map((kind) => [kind, titled(kind)]),
];
const STATUSES = [
  ["", "Any"],
  ["queued,running", "Unfinished"],
  ["failed", "Failed"],
];

export function jobsView(lifetime) {
  const filters = h(
    "form.controls",
    { onsubmit: (event) => event.preventDefault(), oninput: () => jobs.refresh() },
    field("Kind", select("kind", KINDS)),
    field("Status", select("status", STATUSES)),
    field("Model or dataset", input("search", "subject")),
    state.caller.key &&
      field("Owner", input("search", "owner", null, { placeholder: "A key's name" })),
  );
  const chosen = () => {
    const { kind, status, subject, owner = "" } = Object.fromEntries(new FormData(filters));
    const list = (text) => text.split(",").filter(Boolean);
    const owners = owner.trim() ? [owner.trim()] : [];
    return {
      kind: list(kind),
      status: list(status),
      subject: subject.trim() || undefined,
      owner: owners,
    };
  };
  const jobs = live(lifetime, () => `jobs?${query({ limit, ...chosen() })}`, jobTable);
  const cancelAll = button(
    "Cancel all that match",
    action(() => confirmCancelling(chosen())),
  );
  return h(
    "div.stack",
    null,
    heading(
      "Jobs",
      "Work that takes time, newest first. A training goes on if you close this page.",
    ),
    card("Recent jobs", cancelAll, filters, jobs),
    card(
      "Workers",
      null,
      live(lifetime, () => "workers", workerTable),
    ),
    isOperator() &&
      card(
        "Who did what",
        hint("Uploads, trainings, promotions, deletions and keys"),
        live(lifetime, () => `audit?${query({ limit })}`, auditTable),
      ),
  );
}

/** A list that is kept current, and redrawn only when it has changed. */
function live(lifetime, path, draw) {
  const element = h("div.scrolls.tall", null, loading());
  let shown, timer;
  element.refresh = async () => {
    const asked = path();
    const found = await get(asked, lifetime).catch((error) => error);
    if (lifetime.aborted || asked !== path()) return;
    clearTimeout(timer);
    timer = setTimeout(element.refresh, REFRESH_MS);
    const text = found.message ?? JSON.stringify(found);
    if (shown === text) return;
    shown = text;
    const view =
      found instanceof Error ? failure(found) : found.length ? draw(found) : hint("None.");
    keepingFocus(element, () => fill(element, view));
  };
  element.refresh();
  return element;
}

/** An operator cancels everyone's jobs that match, and an analyst their own. */
async function confirmCancelling(chosen) {
  const status = ["queued", "running"];
  const isFinished = chosen.status.some((each) => !status.includes(each));
  const mine = !isOperator();
  const filter = { ...chosen, status };
  const found = isFinished ? [] : await get(`jobs?${query({ ...filter, mine, limit })}`);
  if (!found.length) return toast(`No unfinished job ${mine ? "of yours " : ""}matches.`);
  async function confirm() {
    const whose = mine ? { owner: [] } : { everyone: !filter.owner.length };
    const { cancelled } = await send("POST", "jobs/cancel", { body: { ...filter, ...whose } });
    element.close();
    toast(`Cancelled ${counted(cancelled, "job")}.`);
  }
  const count = (found.length === limit ? "at least " : "") + counted(found.length, "job");
  const owners = [...new Set(found.flatMap((job) => job.owner_name ?? []))].join(", ");
  const text = h("p", null, `This ends ${count}`, owners && `, submitted by ${owners}`, ".");
  const element = dialog(
    "Cancel jobs",
    form("stack", confirm, text, h("div.row", null, h("button.danger", null, "Cancel them"))),
  );
}

function jobTable(jobs) {
  const hasOwners = jobs.some((job) => job.owner_name);
  const row = (job) => [
    titled(job.kind),
    job.subject,
    ...(hasOwners ? [job.owner_name] : []),
    [
      h(`span.badge.${job.status}`, null, titled(job.status)),
      job.status === "running" && h("progress", { value: job.progress, "aria-label": "Progress" }),
      (job.error || job.stage) && hint(job.error?.detail ?? titled(job.stage)),
    ],
    moment(job.created),
    job.started &&
      job.finished &&
      duration((Date.parse(job.finished) - Date.parse(job.started)) / 1000),
    isActive(job) && (isOperator() || job.owner === state.caller.key) && cancelButton(job),
  ];
  const headers = ["Job", "On", ...(hasOwners ? ["Owner"] : []), "Status", "Submitted", "Took", ""];
  return table(headers, jobs.map(row));
}

const workerTable = (workers) =>
  table(
    ["Worker", "Queue", "Device", "Release"],
    workers.map(({ worker, queue, device, release, warning }) => [
      worker,
      titled(queue),
      [device ?? "Starting", warning && h("div.notice", null, warning)],
      release,
    ]),
  );

const auditTable = (entries) =>
  table(
    ["When", "Who", "What", "Of", "Detail"],
    entries.map(({ time, caller, action: what, subject, detail }) => [
      moment(time),
      caller,
      titled(what),
      subject,
      detail,
    ]),
  );
