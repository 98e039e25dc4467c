// Grades of evidence.

import { h } from "./dom.js";

/** Worst first. */
export const GRADES = { none: "No evidence", weak: "Weak evidence", good: "Good evidence" };

export const strength = (grade) => Object.keys(GRADES).indexOf(grade);

export const worstFirst = (evidence) =>
  evidence.toSorted((a, b) => strength(a.grade) - strength(b.grade));

export const badge = (grade) => h(`span.badge.${grade}`, null, GRADES[grade]);

export const weakest = (evidence) => evidence.length > 0 && badge(worstFirst(evidence)[0].grade);
