"""Takes pull requests through their lives under faults, scaled out and then embedded.

    python -m benchmarks.soak [--mode scaled|embedded] [--pulls 200] [--seed 1]

It exits with 1 if a promise of docs/reliability.md was broken.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.soak.audit import KINDS
from benchmarks.soak.run import Outcome, Plan, soak

MODES, SETTLE_SECONDS = ("scaled", "embedded"), 60


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mode", choices=MODES)
    parser.add_argument("--pulls", type=int, default=Plan.pulls)
    parser.add_argument("--seed", type=int, default=Plan.seed)
    parser.add_argument("--minutes", type=float, default=Plan.minutes, help="open no more after so long")
    options, failed = parser.parse_args(), False
    for mode in [options.mode] if options.mode else MODES:
        folder = Path(tempfile.mkdtemp(prefix=f"menshen-soak-{mode}-"))
        print(f"{mode}, seed {options.seed}; the logs are in {folder}", flush=True)
        outcome = soak(Plan(mode == "embedded", options.pulls, options.seed, minutes=options.minutes), folder)
        show(outcome)
        failed |= bool(outcome.breaches) or outcome.seconds_to_settle > SETTLE_SECONDS
    return int(failed)


def show(outcome: Outcome) -> None:
    for what, count in sorted(outcome.counts.items()):
        print(f"{count:7}  {what}")
    print(f"{outcome.seconds_of_faults:7.0f}  seconds of faults, at a load of {os.getloadavg()[1]:.1f}\n")
    for kind in KINDS:
        found = [text for each, text in outcome.breaches if each == kind]
        print(f"{len(found):7}  {kind}", *found, sep="\n           ")
    print(
        f"{outcome.seconds_to_settle:7.1f}  seconds from the last fault to the last right state\n", flush=True
    )


if __name__ == "__main__":
    raise SystemExit(main())
