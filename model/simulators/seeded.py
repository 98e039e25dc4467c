"""Specifications that everything random is drawn from."""

from zlib import crc32

import numpy as np
from pydantic import Field

from model.core.strict import Strict


class Seeded(Strict):
    seed: int = Field(0, ge=0)

    def stream(self, purpose: str) -> np.random.Generator:
        """Random numbers for one purpose, unmoved by how many any other purpose uses."""
        return np.random.default_rng([self.seed, crc32(purpose.encode())])
