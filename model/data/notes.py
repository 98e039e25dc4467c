"""What a user should know about a dataset before training on it."""

from model.data.dataset import Dataset
from model.data.note import Note

__all__ = ["Note", "notes"]


def notes(dataset: Dataset) -> list[Note]:
    return list(dataset.reading_notes)
