"""Pass: which subjects each row names or is about."""

from collections import defaultdict

from raquel2_assets.facts.claims import Claim, Row
from raquel2_assets.facts.name_index import NameIndex
from raquel2_assets.progress import track


def link_rows(claims: list[Claim], about: list[tuple[int, str]], rows: dict[int, Row]) -> dict[str, set[int]]:
    """The rows of each subject."""
    linked: dict[str, set[int]] = defaultdict(set)
    for claim in claims:
        linked[claim.subject].add(claim.qa_index)
    for qa_index, subject in about:
        linked[subject].add(qa_index)
    index = NameIndex(linked)
    for row in track(rows.values(), "Linking rows to subjects", len(rows)):
        for mention in index.mentions(f"{row.subject or ''}\n{row.question}\n{row.answer}"):
            linked[mention.name].add(row.qa_index)
    return linked
