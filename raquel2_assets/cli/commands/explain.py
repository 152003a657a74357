"""`raquel2 explain`."""

from typing import Annotated

import typer

from raquel2_assets.cli.options import Release


def explain(release: Release, record_id: Annotated[str, typer.Argument(help="A record's id, or its start.")]) -> None:
    """Show a record's SQL, both results, its facts and the sentences that state them."""
    from raquel2_assets.cli.explanation import print_explanation
    from raquel2_assets.release.explain import explain_record

    print_explanation(explain_record(release, record_id))
