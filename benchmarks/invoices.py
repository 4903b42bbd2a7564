"""The CPU time of a generated invoice. Usage: python -m benchmarks.invoices"""

import time

from benchmarks.common import hardware, print_table
from driftsight.synthetic.invoices import DRIFT_KINDS, Drift, invoice

PAGES = 100


def milliseconds(drift, first_seed):
    start = time.process_time()
    for seed in range(first_seed, first_seed + PAGES):
        invoice(seed, drift)
    return 1000 * (time.process_time() - start) / PAGES


if __name__ == "__main__":
    print(hardware())
    milliseconds(None, 10_000)  # Loads the fonts.
    drifts = {"none": None} | {kind: Drift(kind) for kind in DRIFT_KINDS}
    rows = [(name, f"{milliseconds(drift, 20_000):.0f}") for name, drift in drifts.items()]
    print_table(["Drift", "CPU per page, ms"], rows)
