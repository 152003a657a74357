"""Running `raquel2 build`."""

from pathlib import Path

import typer

from raquel2_assets.assets.estimate import estimate_calls
from raquel2_assets.assets.launch import BuildFailed, run_builds
from raquel2_assets.benchmarks.targets import Target
from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.summary import print_summary


def build_targets(targets: list[Target], data: Path, out: Path) -> None:
    builds = run_builds(targets, data, out)
    try:
        while True:
            with showing_progress():
                built = next(builds, None)
            if built is None:
                return
            print_summary(built, out, is_last=built.name == targets[-1].definition.name)
    except BuildFailed as failure:
        say(f"Error: {failure}\nThis is a fault in raquel2, not in your input. The release is unchanged.", stderr=True)
        raise typer.Exit(1) from None


def print_estimates(targets: list[Target], data: Path) -> None:
    for target in targets:
        with showing_progress():
            estimates = estimate_calls(target.definition, data)
        say(f"{target.definition.name}: a dry run. No model was called, and nothing was built.", "bold")
        for asset, usage in estimates.items():
            counts = {"calls to come": 0, **usage.figures()} if usage else {}
            figures = ", ".join(f"{label}: {count:,}" for label, count in counts.items() if label != "calls")
            say(f"  {asset:<18} {figures or 'cannot be counted until the replies above have come'}")
