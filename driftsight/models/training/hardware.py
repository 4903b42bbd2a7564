"""Where torch runs."""

import os

import torch
from accelerate import Accelerator

from driftsight.features.cpus import available_cpus


def best_device() -> torch.device:
    """Also keeps torch to this process's share of the CPUs: in a container it would take the host's."""
    torch.set_num_threads(min(torch.get_num_threads(), available_cpus()))
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def accelerator() -> Accelerator:
    """Joins the other processes, if `torchrun` started this one."""
    on_cpu = best_device().type == "cpu"
    if on_cpu:
        has_bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    else:
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16" if has_bfloat16 else "no")
    return Accelerator(cpu=on_cpu, mixed_precision=precision)


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"
