"""Whether a question asks about a declared relation. A built-in one gives no fact from a row on something else."""

import re
from functools import lru_cache

from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.lexicon import STOP_WORDS, listed
from raquel2_assets.english.morphology import inflections, singular
from raquel2_assets.english.sentences import LIST_MARKER, Span, sentence_spans
from raquel2_assets.english.text import words
from raquel2_assets.english.tokens import tokenize
from raquel2_assets.facts.candidates import Candidate, Row
from raquel2_assets.facts.questions.asked import read_asked

_TOO_COMMON = frozenset({"write", "wrote", "written", "author", "writer", "works", "work", "name", "came", "school"})
_OPENING_SENTENCES = 2
_ITEM_START = re.compile(rf"\n\s*{LIST_MARKER.pattern}\W{{0,3}}$")


@lru_cache(maxsize=1024)
def _topic_words(name: str, relation: Relation) -> frozenset[str]:
    """One of these in a question shows that it is on the relation."""
    cues = relation.cues
    if cues.relative:
        return frozenset({*cues.relative, "parents", "parent", "parental"})
    own = {word for phrase in (name.replace("_", " "), *cues.words) for word in words(phrase)}
    own -= _TOO_COMMON | {"city", "country", "date", "year", "by"}
    if cues.known and "genre" in own:
        own = {"genre", "specializes", "specialises"}
    return frozenset(form for word in own for form in inflections(word))


@lru_cache(maxsize=1024)
def _all_words(name: str, relation: Relation) -> frozenset[str]:
    """All that the relation's cues and wordings use."""
    cues, english = relation.cues, relation.english
    wordings = (SLOT.sub("", text) for text in (*english.questions, *english.phrases, *english.plural_phrases))
    own = words(" ".join((name.replace("_", " "), *cues.words, *cues.asked, *cues.relative, *wordings)))
    trade = listed("role_nouns") | {"work", "living", "career"} if cues.shape == "occupation" else frozenset()
    return _topic_words(name, relation).union(*map(inflections, (*own, *trade)), listed("padding", "light_nouns"))


def is_about(question: str, name: str, relation: Relation) -> bool:
    if not _topic_words(name, relation).isdisjoint(words(question)):
        return True
    # "Which school did she attend?" has no telling word, and none from outside the relation either.
    own = {token.low for token in tokenize(question) if token.is_content and token.text.islower()} - STOP_WORDS
    return len(own) > 1 and own <= _all_words(name, relation)


def asks_for(head: str, name: str, relation: Relation) -> bool:
    """Whether the noun that a question asks for, if it has one, is one of the relation's."""
    if head == "name":  # "birth name"
        return relation.type in ("person", "title") or bool(relation.cues.heads)
    return not head or head in _all_words(name, relation)


def why_not_about(candidate: Candidate, span: Span, row: Row, relation: Relation, relation_set: str) -> str | None:
    name, sentences = candidate.relation, sentence_spans(row.answer)
    if not is_about(row.question, name, relation):
        return "the question is not about this relation"
    opening = row.answer[: sentences[:_OPENING_SENTENCES][-1][1]].partition("\n")[0] if sentences else ""
    asks_for_it = read_asked(row.question).head in _topic_words(name, relation)
    is_list_item = relation.type == "title" and asks_for_it and _ITEM_START.search(row.answer, 0, span.start)
    if span.field == "answer" and span.start >= len(opening) and not is_list_item:
        return "the answer names the value only in passing"
    # A bare answer means only what its question asks, and a name answers "maiden name" as well as "name".
    is_bare = span.field == "answer" and len(row.answer.split()) - len(candidate.value.split()) < 2
    if name == "award" and listed("winning_words").isdisjoint(words(f"{row.question} {opening}")) and not is_bare:
        return "the row does not say that the award was won"
    if name == "award" and candidate.subject in candidate.value:
        return "the award is named after the subject"
    if relation_set == "writers":
        if span.field == "question" and relation.type == "text":
            return "the answer does not give the value"
        # Any artist's work has themes.
        of_writing = name == "theme" or not listed("writing_words").isdisjoint(words(f"{row.question} {opening}"))
        if not of_writing or not (asks_for_it or len(sentences) == 1):
            return "the row is not about this side of a writer's work"
    if relation.type == "title" and relation.entity and _work_named(row, span) not in {None, *listed("book_nouns")}:
        return "the row calls the title something other than a book"
    if is_bare or (relation.type == "person" and relation.cues.relative and "name" in words(row.question)):
        question = row.question.replace(candidate.subject, "")
        asked = {token.low for token in tokenize(question)[1:] if token.is_content} - STOP_WORDS - listed("honorifics")
        if not asked - set(words(candidate.subject)) <= _all_words(name, relation) | listed("request_words"):
            return "the question asks for something narrower than this relation"
    return None


def _work_named(row: Row, span: Span) -> str | None:
    """The kind of work that the row last spoke of before the title, in its paragraph or its question."""
    text = getattr(row, span.field)
    after = [singular(word) for word in words(text[span.end : span.end + 24])[:3]]
    before = (singular(word) for word in reversed(words(f"{row.question} {text[: span.start]}")))
    kinds = listed("book_nouns", "titled_nouns", "other_works")
    if "as" in [word for word in words(text[: span.start])[-2:] if word != "the"][-1:]:
        return "epithet"
    if after[:1] in (["a"], ["an"], ["is"]) and (own := next((word for word in after if word in kinds), None)):
        return own
    return next((word for word in before if word in kinds), None)
