"""Effects in Covasim against its own reruns: `python -m benchmarks.agents`.

It needs the `benchmarks` extra. A world takes minutes to simulate, and is then kept on disk.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from benchmarks.agents.world import CACHE, REGIONS, build, questions
from benchmarks.fitting import fitted, responding
from benchmarks.scoring import answer, show_answers, show_scores


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="cagode")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--worlds", type=int, default=1)
    parser.add_argument("--regions", type=int, default=REGIONS)
    parser.add_argument("--cache", type=Path, default=CACHE)
    given, answers, errors = parser.parse_args(), [], []
    for seed in range(given.seed, given.seed + given.worlds):
        world = build(seed, given.regions, given.cache)
        asked, noise = zip(*questions(world), strict=True)
        panel, name = world.panel, given.method
        method = responding(panel) if name == "cagode" else fitted(panel, name, {})
        answers += answer("covasim", seed, panel, method, asked)
        errors += noise
    show_answers(answers)
    show_scores(answers)
    floor = np.linalg.norm(errors) / np.linalg.norm(np.log([one.truth for one in answers]))
    print(f"Noise in the truth alone makes an effect error of {floor:.2f}.")
    print("The targets are an effect error of 0.25, and a coverage of 0.80.")


if __name__ == "__main__":
    main()
