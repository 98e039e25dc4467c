"""Policy what-if answers from Python. `whatif.lab` has the readers and models themselves."""

from whatif.client import Client
from whatif.errors import WhatifError
from whatif.results.answer import Answer
from whatif.results.decisions import Attribution, Batch, Comparison, Recommendation
from whatif.results.reply import Interval, Reply
from whatif.results.stored import Card, Dataset, Evaluation

__all__ = [
    "Answer",
    "Attribution",
    "Batch",
    "Card",
    "Client",
    "Comparison",
    "Dataset",
    "Evaluation",
    "Interval",
    "Recommendation",
    "Reply",
    "WhatifError",
]
