// The timeline's axis: the steps on show, and the dates that mark them.

import { firstOfMonth, monthOf, MONTHS, shortDate } from "../lib/days.js";
import { h } from "../lib/dom.js";

/** As many labels as a phone has room for. */
const MOST_TICKS = 7.5;
const MONTHS_APART = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200];

/** The steps on show, and where a step begins among them. There is room to edit the future. */
export function scaleFor({ grid, last }, { start, end }, isZoomed) {
  const ahead = Math.min(grid.window, Math.ceil(last / 4));
  const margin = Math.ceil(ahead / 3);
  const from = isZoomed ? Math.max(0, grid.holding(start) - margin) : 0;
  const to = isZoomed ? grid.holding(end) + margin : Math.max(last + ahead, grid.holding(end));
  const count = to - from + 1;
  return {
    from,
    to,
    count,
    at: (step) => `${(100 * (Math.min(Math.max(step, from), to + 1) - from)) / count}%`,
  };
}

export function ticks(grid, { from, to, count, at }) {
  const [first, last] = [grid.firstDay(from), grid.lastDay(to)];
  const months = monthOf(last) - monthOf(first) + 1;
  const every = MONTHS_APART.find((n) => n % (grid.months || 1) === 0 && months / n <= MOST_TICKS);
  const starts = Array.from({ length: months }, (_, i) => monthOf(first) + i).filter(
    (month) => month % every === 0 && firstOfMonth(month) >= first,
  );
  const byMonth = (month, place) => {
    const [year, name] = [String(Math.floor(month / 12)), MONTHS[month % 12]];
    const label = month % 12 === 0 ? year : place === 0 ? `${name} ’${year.slice(2)}` : name;
    return [grid.holding(firstOfMonth(month)), label];
  };
  const byDay = (_, i) => {
    const step = from + i * Math.ceil(count / 5);
    return [step, shortDate(grid.firstDay(step)).slice(0, -" 2020".length)];
  };
  const marks =
    starts.length >= 3 || grid.months ? starts.map(byMonth) : Array.from({ length: 5 }, byDay);
  return marks
    .filter(([step]) => to + 1 - step > count / 15)
    .map(([step, label]) => h("span", { style: { left: at(step) } }, label));
}
