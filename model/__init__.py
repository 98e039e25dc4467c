"""The science: panels, calendars, simulators, networks, training, effects and evaluation."""

import os

# On CUDA, torch would hand some small products to Triton, which needs a C compiler at run time.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
