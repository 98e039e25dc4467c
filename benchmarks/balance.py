"""The paper's Figure 3: how well a policy can be read from the latent states."""

from textwrap import shorten

import numpy as np
import torch
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu, rankdata

from benchmarks.report import FIGURES
from model.core.panel import Panel
from model.methods.method import Method
from model.networks.cagode.network import CagOde
from model.networks.common.layers import mlp


@torch.no_grad()
def latent_states(panel: Panel, method: Method) -> tuple[np.ndarray, np.ndarray]:
    """States as [window region latent] at the horizon, and which policies were then on."""
    network, windows = method.baseline.members[0], method.baseline.training_windows(panel)
    assert isinstance(network, CagOde)
    states, treated = [], []
    for origin in range(14, panel.steps - network.horizon, 7):
        batch = windows.at(origin, network.horizon)
        states.append(network.latent(batch, None).states[:, -1].cpu().numpy())
        treated.append(batch.dose[:, -1].cpu().numpy() > 0)
    return np.stack(states), np.stack(treated)


def most_varied(treated: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-treated.var((0, 1)), kind="stable")[:count]


def readability(states: np.ndarray, treated: np.ndarray) -> float:
    """The mean AUC over ten policies of a new classifier, on windows that it never saw."""
    x = torch.from_numpy((states - states.mean((0, 1))) / (states.std((0, 1)) + 1e-9))
    y = torch.from_numpy(treated[..., most_varied(treated, 10)]).float()
    torch.manual_seed(0)
    classifier = mlp(x.shape[-1], 32, y.shape[-1])
    optimiser = torch.optim.Adam(classifier.parameters(), 0.01)
    for _ in range(300):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(classifier(x[::2]), y[::2]).backward()
        optimiser.step()
    scores, truth = classifier(x[1::2]).detach().flatten(0, 1).T, y[1::2].flatten(0, 1).T > 0
    pairs = [(score[on], score[~on]) for score, on in zip(scores, truth, strict=True)]
    return float(np.mean([mannwhitneyu(a, b).statistic / (len(a) * len(b)) for a, b in pairs]))


def plot(panel: Panel, found: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Each variant's first two principal components, coloured by each of two policies."""
    figure = Figure(figsize=(3.7 * len(found), 6.5), layout="constrained")
    columns = figure.subplots(2, len(found), squeeze=False).T
    for column, (name, (states, treated)) in zip(columns, found.items(), strict=True):
        # Ranks, since a few very large regions would otherwise be all that shows.
        rows = rankdata(states.reshape(-1, states.shape[-1]), axis=0)
        points = np.linalg.svd(rows - rows.mean(0), full_matrices=False).U[:, :2]
        for axes, policy in zip(column, most_varied(treated, 2), strict=True):
            on = treated[..., policy].ravel()
            for label, chosen in (("off", ~on), ("in force", on)):
                axes.scatter(*points[chosen].T, s=5, alpha=0.5, linewidths=0, label=label)
            words = shorten(panel.policies[policy].replace("_", " "), 44, placeholder=" ...")
            axes.set_title(f"{name}\n{words}", fontsize=10)
            axes.set(xticks=[], yticks=[])
    columns[0, 0].legend(markerscale=3)
    figure.savefig(FIGURES / "latent-states.png", dpi=80)
