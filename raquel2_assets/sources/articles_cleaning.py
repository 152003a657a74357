"""What goes before a model reads documents: empty ones, repeats, and the furniture of web pages."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import polars as pl

from raquel2_assets.english.text import match_key
from raquel2_assets.sources.documents import DOCUMENTS

REMOVED_TEXT = pl.Schema({"document_id": pl.String(), "text": pl.String(), "reason": pl.String()})
CUES = {
    name: re.compile("|".join(patterns), re.IGNORECASE)
    for name, patterns in tomllib.loads(Path(__file__).with_name("articles_cues.toml").read_text("utf-8")).items()
}

# Related news stories share a sentence of background with a few others; a footer stands in many more.
BOILERPLATE_DOCUMENTS = 8
BOILERPLATE_SHARE = 0.01
_SHOWN_CHARACTERS = 200
# Not `english.sentences`: passages are cut here, and a passage that moves loses its cached replies.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!Mrs\.)(?:(?<=[.?!])|(?<=[.?!][\"”’']))\s+(?![a-z])"
)


class CleanDocuments(NamedTuple):
    table: pl.DataFrame
    """DOCUMENTS, with one paragraph a line."""
    removed: pl.DataFrame
    """REMOVED_TEXT: each sentence, or the start of each document, that was taken out."""


def sentences(paragraph: str) -> list[str]:
    return _SENTENCE_END.split(paragraph)


def clean_documents(documents: pl.DataFrame) -> CleanDocuments:
    """Clean a DOCUMENTS table. A text that stands in both splits stays in both, since its facts are shared."""
    parsed = {text: _paragraphs(text) for text in documents["text"]}
    distinct = {match_key(text): paragraphs for text, paragraphs in parsed.items()}
    spread = Counter(s for paragraphs in distinct.values() for s in {s for paragraph in paragraphs for s in paragraph})
    too_common = max(BOILERPLATE_DOCUMENTS, BOILERPLATE_SHARE * len(distinct))
    furniture = {s: f"boilerplate: {count:,} documents have it" for s, count in spread.items() if count >= too_common}
    furniture |= {s: "boilerplate: part of a web page" for s in spread if CUES["boilerplate"].search(s)}

    kept, removed = [], []
    first_with: dict[tuple[str, str], str] = {}
    for document_id, split, text in documents.select(DOCUMENTS.names()).iter_rows():
        removed += [(document_id, s, furniture[s]) for paragraph in parsed[text] for s in paragraph if s in furniture]
        lines = (" ".join(s for s in paragraph if s not in furniture) for paragraph in parsed[text])
        clean = "\n".join(filter(None, lines))
        key = match_key(clean)
        if not key:
            removed.append((document_id, text[:_SHOWN_CHARACTERS], "the document has no text of its own"))
        elif (first := first_with.setdefault((split, key), document_id)) != document_id:
            removed.append((document_id, text[:_SHOWN_CHARACTERS], f"duplicate of {first}"))
        else:
            kept.append((document_id, split, clean))
    return CleanDocuments(
        pl.DataFrame(kept, DOCUMENTS, orient="row"), pl.DataFrame(removed, REMOVED_TEXT, orient="row")
    )


def _paragraphs(text: str) -> list[list[str]]:
    # A line that goes on in lower case was only wrapped.
    unwrapped = re.sub(r"(?<=[^\n.?!:])\r?\n(?=[a-z])", " ", text)
    return [sentences(" ".join(line.split())) for line in unwrapped.splitlines() if line.strip()]
