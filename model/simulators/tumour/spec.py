"""What can be chosen about a cohort."""

from pydantic import Field

from model.simulators.seeded import Seeded


class CohortSpec(Seeded):
    patients: int = Field(1000, ge=1, le=20_000)
    regions: int = Field(1, ge=1, le=30, description="Tumour regions in each patient.")
    days: int = Field(60, ge=2, le=365)
    chemo_gamma: float = Field(2, ge=0, le=20, description="How far size decides who gets chemo.")
    radio_gamma: float = Field(2, ge=0, le=20, description="And who gets radiotherapy.")
    unrelated_assignment: bool = Field(
        False,
        description="Treat from day 0, by the size of another patient's tumour, as happens in "
        "the published test sets. Such histories are not confounded.",
    )
