"""What a reader who stops at the answer must still be told."""

from collections.abc import Iterator

from model.core.words import long_date
from model.scenarios.answer import Answer


def cautions(answer: Answer, outcome: str) -> Iterator[str]:
    grades = {item.grade for item in answer.evidence}
    if "none" in grades:
        yield "The data cannot support this answer."
    elif "weak" in grades:
        yield "The evidence is weak, for the reasons below."

    effect = answer.summary[outcome].effect
    if effect.lower <= 0 <= effect.upper and effect.lower < effect.upper:
        yield "The effect could be a rise or a fall, which is not evidence of no effect."

    kinds = {change.kind for change in answer.changes}
    if "clipped" in kinds:
        yield "Changes in the first days, which the model needs as history, are left out."
    if "after_window" in kinds:
        yield f"Some changes begin after {long_date(answer.end)}, and are not counted."

    yield from (note.text for note in answer.notes if note.kind == "quick")
