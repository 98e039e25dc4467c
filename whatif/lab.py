"""The readers, simulators and models themselves, in this process and with no home.

It imports torch. For answers that are stored and can be briefed, use `whatif.Client`.
"""

from whatif.calls.shadowing import own_model

with own_model(whole=True):
    from model.core.options import TrainingOptions
    from model.ingest.options import ReadOptions
    from model.ingest.read import read_folder
    from model.reports.export import table
    from model.scenarios.request import Scenario
    from model.scenarios.resolve import resolve
    from model.scenarios.trajectories import compute
    from model.simulators import epidemic, policy, tumour
    from model.training.train import train

__all__ = [
    "ReadOptions",
    "Scenario",
    "TrainingOptions",
    "compute",
    "epidemic",
    "policy",
    "read_folder",
    "resolve",
    "table",
    "train",
    "tumour",
]
