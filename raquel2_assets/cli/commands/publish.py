"""`raquel2 publish`."""

from typing import Annotated

import typer

from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import Release


def publish(
    release: Release,
    repo: Annotated[str, typer.Argument(help="OWNER/NAME of a dataset on the hub. It is made if need be.")],
    benchmark: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to send, where there are several. May repeat.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Let anyone read it.")] = False,
    tag: Annotated[
        str | None, typer.Option(metavar="NAME", help="What `revision=` pins.  [default: from the content]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Verify and list the files. Send nothing.")] = False,
) -> None:
    """Verify a release, upload it to the Hugging Face hub, and tag it. It is private unless --public."""
    from rich.filesize import decimal

    from raquel2_assets.release.publish import Publication, publish_release

    where = f"{repo} ({'public' if public else 'private'})"

    def announce(planned: Publication) -> None:
        readers = "anyone" if public else "those who have access to the repository"
        say("A release holds the very facts that are to be forgotten, and every row of the corpus.", "yellow")
        say(f"Publishing shows them to {readers}.", "yellow")
        for name, entry in planned.benchmarks.items():
            rows = entry.figures.qa
            say(
                f"{name}: {sum(rows.values()):,} rows of the corpus, {rows['forget']:,} of them to be forgotten", "bold"
            )
        for path, size in planned.sizes.items():
            say(f"{decimal(size):>10}  {path}")
        files = f"{len(planned.sizes)} files ({decimal(sum(planned.sizes.values()))})"
        say(f"Verified. These {files} {'would go' if dry_run else 'go'} to {where}, tagged {planned.tag}.", "bold")

    done = publish_release(
        release, repo, benchmarks=benchmark or (), public=public, tag=tag, dry_run=dry_run, announce=announce
    )
    if done.upload is None:
        say("Nothing was sent, and the hub was not asked about the repository or the token.")
        return
    for path in done.upload.removed:
        say(f"removed  {path}")
    verb = "Published to" if done.upload.sent or done.upload.removed else "No file had to be sent to"
    say(f"{verb} {where}. The tag {done.tag} names the commit {done.upload.commit}.", "bold")
    say(f'  load_dataset("{repo}", BENCHMARK, split="affected", revision="{done.tag}")')
    say(f"  hf download {repo} --repo-type dataset --revision {done.tag} --local-dir FOLDER")
