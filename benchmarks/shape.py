"""How often the shape checks speak: on normal clouds, where they should not, and on real faults.

Run: python benchmarks/shape.py [times as many clouds]
"""

import sys
from collections import Counter

import numpy as np

import sdline

KINDS = ("curved", "outlier", "influential", "fan")
CLOUDS = {10: 1500, 15: 1000, 30: 1000, 100: 1000, 1000: 500, 10**4: 200, 10**5: 40, 10**6: 30}
FAULTS = {
    "y = x + 0.5x² + noise": ("curved", lambda x, e: (x, x + 0.5 * x**2 + e)),
    "one point 8 SDs up": ("outlier", lambda x, e: (x, x + np.r_[8, e[1:]])),
    "one point at (10, 0)": ("influential", lambda x, e: (np.r_[10, x[1:]], np.r_[0, (x + e)[1:]])),
    "SD = exp(x / 2)": ("fan", lambda x, e: (x, x + np.exp(x / 2) * e)),
}


def kinds(x: np.ndarray, y: np.ndarray) -> set[str]:
    return {finding.kind for finding in sdline.check_shape(sdline.fit(x, y)).findings}


def main(times: float) -> None:
    generator = np.random.default_rng(1)
    print("| n | normal clouds | any finding |", " | ".join(KINDS), "|")
    print("|---:" * 7 + "|")
    for n, usual in CLOUDS.items():
        clouds, tally = round(usual * times), Counter[str]()
        for _ in range(clouds):
            x, noise = generator.normal(size=(2, n))
            r = generator.uniform(-0.99, 0.99)
            found = kinds(x, r * x + np.sqrt(1 - r**2) * noise)
            tally.update([*found, *["any"] * bool(found)])
        rates = " | ".join(f"{tally[kind] / clouds:.1%}" for kind in ("any", *KINDS))
        print(f"| {n:,} | {clouds:,} | {rates} |")

    sizes, clouds = (30, 100, 300), round(100 * times)
    print("\n| fault | finding |", " | ".join(f"found at n = {n}" for n in sizes), "|")
    print("|---|---" + "|---:" * len(sizes) + "|")
    for name, (kind, make) in FAULTS.items():
        found = [
            sum(kind in kinds(*make(*generator.normal(size=(2, n)))) for _ in range(clouds))
            for n in sizes
        ]
        print(f"| {name} | {kind} |", " | ".join(f"{hits / clouds:.0%}" for hits in found), "|")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
