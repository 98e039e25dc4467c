// The list of jobs, kept current.

import { get, isActive } from "../lib/api.js";
import { segments } from "../lib/controls.js";
import { moment } from "../lib/days.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { cancelButton } from "../lib/task.js";
import { card, failure, heading, hint, loading, placeholder, table } from "../lib/widgets.js";
import { duration, titled } from "../lib/words.js";
import { isOperator, state } from "../state.js";

const REFRESH_MS = 1500;
const LISTED = 100;
const FILTERS = [
  ["kind=training&kind=evaluation&kind=batch&kind=attribution&kind=recommendation", "Long jobs"],
  ["status=queued&status=running", "Unfinished"],
  ["status=failed", "Failed"],
  ["", "All"],
];

export function jobsView(lifetime) {
  const list = h("div", null, loading());
  let [[filter]] = FILTERS;
  let shown, timer;

  async function refresh() {
    const asked = filter;
    const jobs = await get(`jobs?limit=${LISTED}&${asked}`, lifetime).catch((error) => error);
    if (lifetime.aborted || asked !== filter) return;
    clearTimeout(timer);
    timer = setTimeout(refresh, REFRESH_MS);
    if (shown === JSON.stringify(jobs)) return;
    shown = JSON.stringify(jobs);
    keepingFocus(list, () => fill(list, jobs instanceof Error ? failure(jobs) : listing(jobs)));
  }

  const choose = (chosen) => {
    filter = chosen;
    refresh();
  };
  refresh();
  return h(
    "div.stack",
    null,
    heading("Jobs", "Work that takes time, newest first. It goes on if you close this page."),
    card("Recent jobs", segments("Show", FILTERS, filter, choose), list),
  );
}

function listing(jobs) {
  if (!jobs.length) return placeholder("No such jobs.");
  const row = (job) => [
    titled(job.kind),
    job.subject,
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
  return table(["Job", "On", "Status", "Submitted", "Took", ""], jobs.map(row));
}
