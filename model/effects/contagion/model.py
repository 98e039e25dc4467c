"""The effect model of an outcome that grows by itself."""

from copy import deepcopy

import numpy as np
import torch
from jaxtyping import Bool
from torch import Tensor

from model.compute.run import Run
from model.core.card import Sampling
from model.core.panel import Panel
from model.core.series import by_day
from model.core.spec import Spec
from model.effects.base import Diagnosis, EffectModel
from model.effects.contagion.diagnosis import diagnose
from model.effects.contagion.fitting.design import Sources
from model.effects.contagion.fitting.fit import fit, sources_of
from model.effects.contagion.fitting.random_effects import random_effects_of
from model.effects.contagion.fitting.records import Places, Records
from model.effects.contagion.mechanism.fitted import Mechanism
from model.effects.contagion.mechanism.modifier import Inputs
from model.effects.contagion.mechanism.treatments import Treatments
from model.effects.contagion.solving.solver import Solver


class Contagion(EffectModel):
    """It is fitted on the CPU, which suits its small matrices in double precision."""

    sampling: Tensor
    """The fields of a `Sampling`, which a training that resumes cannot work out again."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.mechanism = Mechanism(spec)
        self.register_buffer("sampling", torch.zeros(len(Sampling.model_fields)).double())

    @property
    def credited(self) -> Bool[np.ndarray, " draw"]:
        return self.mechanism.credited.cpu().numpy()

    def fit(self, panel: Panel, run: Run, warm: bool) -> None:
        sampling = fit(self.mechanism.cpu(), panel, run, warm)
        self.sampling.copy_(torch.tensor([*sampling.model_dump().values()], dtype=torch.float64))
        self.mechanism.to(self.device)

    def _on_cpu(self, history: Panel, daily: Panel) -> tuple[Mechanism, Sources, Inputs]:
        mechanism = self.mechanism if self.device.type == "cpu" else deepcopy(self.mechanism).cpu()
        records = Records.of(daily, Places.of(daily), self.spec.outcomes[0], self.spec.period_days)
        sources, inputs = sources_of(mechanism, history, daily, records)
        if mechanism.modifier.active.any():
            sources.treatments.modifier = mechanism.modifier(inputs)
        return mechanism, sources, inputs

    @torch.no_grad()
    def diagnose(self, panel: Panel, shuffles: int, run: Run) -> Diagnosis:
        mechanism, sources, inputs = self._on_cpu(panel, daily := by_day(panel))
        fields = zip(Sampling.model_fields, self.sampling.tolist(), strict=True)
        sampling = Sampling.model_validate(dict(fields))
        return diagnose(mechanism, daily, sources, inputs, sampling, shuffles, run)

    @torch.no_grad()
    def _view(self, history: Panel) -> Solver:
        mechanism, sources, _ = self._on_cpu(history, daily := by_day(history))
        random_effects, treatments = random_effects_of(mechanism, sources), sources.treatments
        if mechanism is not self.mechanism:
            modifier, treatments = (
                treatments.modifier,
                Treatments(history, self.spec, self.mechanism.pairs),
            )
            treatments.modifier = None if modifier is None else modifier.to(self.device)
        return Solver(self.mechanism, history, daily, treatments, random_effects.to(self.device))

    def solver(self, history: Panel) -> Solver:
        solver = self.given(history)
        assert isinstance(solver, Solver)
        return solver
