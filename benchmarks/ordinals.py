"""Runs `dimcalc.ordinal` with default options on the built-in families, and prints each estimate beside the truth.

    python benchmarks/ordinals.py [FAMILY ...]

The exit code is 1 if any estimate is both repeated and wrong.
"""

import sys
import time

import dimcalc

# The true ordinal Littlestone dimension, ordinal VCL dimension and rate. None is a value that has not been worked out.
REFERENCE = {
    "finite": ("3", "2", "exponential"),
    "singletons": ("1", "1", "exponential"),
    "blocks": ("omega", "omega", "exponential"),
    "thresholds": ("omega", "1", "exponential"),
    "thresholds_z": ("omega+1", "1", "exponential"),
    "dyadic_thresholds": ("infinite", "1", "linear"),
    "partitions": ("omega+1", "1", "exponential"),
    "mixed": ("infinite", "omega", "linear"),
    "all_functions": ("infinite", "infinite", "arbitrarily slow"),
    "large_subsets": ("omega", "omega", "exponential"),
    "membership": ("omega", "omega", "exponential"),
    "vcl_tree": ("infinite", "infinite", "arbitrarily slow"),
    "positive_halfspaces": ("omega*3", None, "exponential"),
}
FURTHER = {
    "intervals": ("omega*2", "2", "exponential"),
    "intervals_z": ("omega*2+1", "2", "exponential"),
    "thresholds_omega_4": ("omega+2", "1", "exponential"),
    "thresholds_omega_squared": ("omega*2", "1", "exponential"),
    "interval_and_ray": ("omega*3", "3", "exponential"),
    "rectangles": ("omega*3", None, "exponential"),
    "two_intervals": ("omega*4", None, "exponential"),
    "three_intervals": ("omega*6", None, "exponential"),
}
ROW = "{:25} {:10} {:10} {:13} {:9} {:9} {:13} {:17} {:17} {:>7}"


def main(names: list[str]) -> int:
    truths = REFERENCE | FURTHER
    print(
        ROW.format("family", "truth", "estimate", "status", "true VCL", "VCL", "status", "true rate", "rate", "seconds")
    )
    right, wrong = [], []
    for name in names or truths:
        littlestone, vcl, rate = truths[name]
        started = time.perf_counter()
        result = dimcalc.ordinal(name)
        seconds = time.perf_counter() - started
        found = result.rates[0] if len(result.rates) == 1 else None
        first = littlestone, result.littlestone.value, result.littlestone.status
        second = vcl, result.vcl.value, result.vcl.status
        print(ROW.format(name, *(cell or "-" for cell in (*first, *second, rate, found)), f"{seconds:.1f}"), flush=True)
        if name in REFERENCE and (result.littlestone.value, found) == (littlestone, rate):
            right.append(name)
        for truth, value, status in first, second, (rate, found, result.rate_status):
            if truth and status == "repeated" and value != truth:
                wrong.append(name)
    print(f"{len(right)} of {sum(name in REFERENCE for name in names or truths)} reference families are right.")
    print(f"Repeated and wrong: {', '.join(dict.fromkeys(wrong)) or 'none'}.")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
