"""`raquel2 verify`."""

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Release


def verify(release: Release) -> None:
    """Recompute every label and hash. Exit with 1 on any mismatch."""
    from raquel2_assets.release.verify import verify_release

    with showing_progress():
        findings = verify_release(release)
    for benchmark, check, outcome in findings:
        say(
            f"{'ok  ' if outcome.passed else 'FAIL'} {benchmark} {check}: {outcome.figures}",
            None if outcome.passed else "red",
        )
    failed = sum(not finding.outcome.passed for finding in findings)
    say(f"{failed} of {len(findings)} checks failed." if failed else "The release is as it was built.", "bold")
    raise typer.Exit(bool(failed))
