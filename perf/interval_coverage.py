"""How often the 95% intervals hold the truth, in simulation: python -m perf.interval_coverage [TRIALS]"""

import sys

from raquel2_assets_tests.evaluation.scoring.simulation import OTHER_STUDIES, STUDIES


def main(trials: int) -> None:
    for name, study in (STUDIES | OTHER_STUDIES).items():
        covered = ", ".join(f"{figure} {share:.1%}" for figure, share in study.coverage(trials).items())
        print(f"{name}: {covered}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
