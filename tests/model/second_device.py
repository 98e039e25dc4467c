"""A torch device that computes on the CPU, but is as strict as a GPU about where tensors are.

It shows what can be shown of GPU code without a GPU: that no operation mixes devices, and how
often the host calls the device and waits for it. It says nothing of CUDA's kernels or speed.
Installing it cannot be undone, so do that in a process of its own.
"""

from collections import Counter

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

NAME = "second"
aten = torch.ops.aten
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
"""These take their indices from either device."""
READING_BACK = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.equal}


def _lstm_cell(from_input, from_hidden, cell, input_bias, hidden_bias):
    """Torch expects any device but the CPU to bring its own."""
    admit, keep, new, show = (from_input + from_hidden + input_bias + hidden_bias).chunk(4, 1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * new.tanh()
    return show.sigmoid() * cell.tanh(), cell, new


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, local):
        layout = {"strides": local.stride(), "storage_offset": local.storage_offset()}
        remote = cls._make_wrapper_subclass(
            cls, local.shape, **layout, dtype=local.dtype, device=f"{NAME}:0"
        )
        remote.local = local
        return remote

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return SecondDevice().__torch_dispatch__(func, types, args, kwargs)

    def tolist(self):
        return self.cpu().tolist()


class SecondDevice(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    @classmethod
    def install(cls):
        _setup_privateuseone_for_python_backend(NAME)
        torch._C._set_only_lift_cpu_tensors(True)
        torch.library.impl("aten::_thnn_fused_lstm_cell", "AutogradPrivateUse1", _lstm_cell)
        cls.device = torch.device(f"{NAME}:0")
        return cls().__enter__()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), func.overloadpacket
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        remote = {id(x.local): x for x in tensors if isinstance(x, Remote)}
        target = kwargs.get("device")
        lands = target.type != "cpu" if target else bool(remote)
        if not remote and not lands:
            return func(*args, **kwargs)

        at_home = [x for x in tensors if not isinstance(x, Remote) and x.dim()]
        if name in (aten._to_copy, aten.copy_):
            lands = isinstance(args[0], Remote) if name is aten.copy_ else lands
            queued = kwargs.get("non_blocking") or args[2:] == (True,)
            waits = not lands or (at_home and not queued)
        elif name in INDEXING and isinstance(args[0], Remote):
            waits = at_home or any(x.dtype == torch.bool for x in args[1] if x is not None)
        elif at_home and remote:
            raise RuntimeError(f"{func} was given tensors on two devices.")
        else:
            waits = name in READING_BACK
        self.counts.update(calls=not func.is_view, waits=bool(waits))

        if target:
            kwargs["device"] = torch.device("cpu")
        args, kwargs = tree_map(lambda x: x.local if isinstance(x, Remote) else x, (args, kwargs))
        result = func(*args, **kwargs)

        def placed(x):
            if not isinstance(x, torch.Tensor) or not lands:
                return x
            return remote[id(x)] if id(x) in remote else Remote(x)

        return tree_map(placed, result)
