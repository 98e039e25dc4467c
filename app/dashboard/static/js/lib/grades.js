// Grades of evidence.

import { h } from "./dom.js";

/** Worst first. */
export const GRADES = { none: "No evidence", weak: "Weak evidence", good: "Good evidence" };

export const strength = (grade) => Object.keys(GRADES).indexOf(grade);

export const gradeOf = ({ grade, grades }, outcome) => grades?.[outcome] ?? grade;

/** Each policy's evidence, with its grade for one outcome. */
export const worstFirst = (evidence, outcome) =>
  evidence
    .map((item) => ({ ...item, grade: gradeOf(item, outcome) }))
    .sort((a, b) => strength(a.grade) - strength(b.grade));

export const badge = (grade) => grade && h(`span.badge.${grade}`, null, GRADES[grade]);

export const weakest = (evidence, outcome) => badge(worstFirst(evidence, outcome)[0]?.grade);
