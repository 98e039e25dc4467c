"""What changes of calendar do to each outcome's log, before any feedback."""

from functools import partial

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from model.compute.device import sent
from model.compute.stack import Stack
from model.core.axes import Calendar, Index
from model.core.series import runs_of
from model.core.spec import Spec
from model.effects.contagion.response import Response
from model.effects.contagion.terms import convolution, worn

Doses = Float[Tensor, "policy day node"]
"""A node is a region of an alternative, whose days count from its first changed one."""


class Pushes:
    """For one history. The host only lists the changes, and never waits for the device."""

    def __init__(
        self,
        response: Response,
        spec: Spec,
        calendar: Calendar,
        variety: Float[Tensor, "region policy draw"],
    ) -> None:
        """`calendar` is by day, in usual levels, and its last day is held."""
        self._response, self._variety, self._step_days = response, variety, spec.step_days
        self._send = partial(sent, device=variety.device)
        self._usual = np.array(spec.doses, np.float32)
        self._days, self._regions, _ = calendar.shape
        self._calendar = self._send(calendar.transpose(2, 0, 1))
        self._on_before = self._send(np.pad(runs_of(calendar != 0), ((1, 0), (0, 0), (0, 0))))
        """For how many days each policy had been on before each day."""
        self._pairs = response.pairs.cpu().numpy()
        self._fatigue_days = response.lead["fatigue_days"].float()
        self._policy_kernels = response.lead.policy_kernels().float()
        self.kernels = [
            response.parameters_of(i).kernel().float() for i in range(len(spec.outcomes))
        ]
        """Of each outcome's lag."""

    def __call__(self, stack: Stack) -> Float[Tensor, "outcome day node draw"]:
        response, send = self._response, self._send
        first, days = stack.first * self._step_days, stack.days * self._step_days
        changed, column = np.unique(stack.changes.policy, return_inverse=True)
        pairs, policy = np.flatnonzero(np.isin(self._pairs, changed).any(1)), send(changed)
        runs = len(self._usual) * np.arange(4)
        used = send(np.concatenate([*(changed + runs[:3, None]), pairs + runs[3]]))

        day = np.minimum(first + np.arange(days)[:, None], self._days - 1)
        held = self._calendar.index_select(1, send(day.ravel())).view(len(self._usual), days, -1)
        both = torch.stack([was := held.index_select(0, policy), self._edited(stack, was, column)])
        tired = worn(both, self._ages(both, first, policy), self._fatigue_days)
        left, right = send(self._pairs[pairs].T)
        before = held.index_select(0, left) * held.index_select(0, right)
        edited = held.index_copy_(0, policy, both[1])
        paired = edited.index_select(0, left) * edited.index_select(0, right) - before

        dose, lagged = both[1] - both[0], convolution(self._policy_kernels[policy], days)
        summed = lagged.cumsum(1)
        together = convolution(self.kernels[0], days).cumsum(0) @ paired
        terms = torch.cat([summed @ dose, lagged @ dose, summed @ (tired[1] - tired[0]), together])
        pushes = terms.new_empty(len(self.kernels), *dose.shape[1:], self._variety.shape[-1])
        torch.mm(terms.flatten(1).T, response.coefficients[used], out=pushes[0].flatten(0, 1))
        # Each region adds its own share of the growth terms.
        growth = terms[: len(changed)].view(len(changed), -1, self._regions).permute(2, 1, 0)
        by_region = pushes[0].view(-1, self._regions, pushes.shape[-1]).transpose(0, 1)
        by_region.baddbmm_(growth.contiguous(), self._variety.index_select(1, policy))
        for push, kernel, direct in zip(pushes[1:], self.kernels[1:], response.direct, strict=True):
            lagged = convolution(kernel, days)
            terms = torch.cat([lagged.cumsum(0) @ dose, lagged @ dose])
            torch.mm(terms.flatten(1).T, direct[used[: len(terms)]], out=push.flatten(0, 1))
        return pushes

    def _edited(self, stack: Stack, held: Doses, column: Index) -> Doses:
        """`held` with each change laid over the policy in its `column`."""
        changes, (policies, days, nodes) = stack.changes, held.shape
        day = (
            np.stack([changes.start, changes.end + 1]) - stack.first[stack.owner]
        ) * self._step_days
        place = (column * (days + 1) + day) * nodes + stack.owner * self._regions + changes.region
        # A change's number is added where it starts and taken off after it, so that running sums
        # say which change covers each day.
        number = np.arange(1, len(column) + 1)
        marks = held.new_zeros(policies, days + 1, nodes, dtype=torch.int64)
        marks.view(-1).index_add_(
            0, self._send(place.ravel()), self._send(np.append(number, -number))
        )
        covering = marks[:, :-1].cumsum(1)
        level = np.append(np.float32(0), changes.level / self._usual[changes.policy])
        return torch.where(covering > 0, self._send(level).take(covering), held)

    def _ages(
        self, doses: Float[Tensor, "calendar policy day node"], first: Index, policy: Tensor
    ) -> Int[Tensor, "calendar policy day node"]:
        known = np.minimum(first, self._days)
        before = self._on_before[self._send(known)].permute(2, 0, 1)[policy]
        before = (before + (before > 0) * self._send(first - known)[:, None]).flatten(1)
        day = torch.arange(doses.shape[2], device=doses.device)[:, None]
        last_off = torch.where(doses != 0, -1 - before[:, None], day).cummax(2).values
        return day - 1 - last_off
