"""A model's values as their rows write them. It names one for nearly any row, so unlikely ones are dropped."""

import re
from functools import cache

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.dates import DATE, date_readings
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.names import is_country, may_name_person
from raquel2_assets.english.sentences import Sentence, Span, split_sentences, tokens_at
from raquel2_assets.english.text import FILLER_WORDS, content_words, match_key, words
from raquel2_assets.facts.candidates import Candidate, Rejection, Row, rejection
from raquel2_assets.facts.grounding import locate
from raquel2_assets.facts.proposers.cues.patterns import match_around
from raquel2_assets.facts.proposers.cues.plans import Plan, make_plan

_MOST_TERM_WORDS = 5
_MOST_NAME_WORDS = 16
_QUOTES = "\"“”'‘’*"
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_NO_TRADE = re.compile(r" and |(?<![sc])s$|ing$")
_FOUND = Relation()


def unquoted(text: str) -> str:
    return " ".join(text.split()).strip(f"{_QUOTES} ,;")


def is_quoted(row: Row, span: Span) -> bool:
    return span.start > 0 and getattr(row, span.field)[span.start - 1] in _QUOTES


def check_values(
    candidates: list[Candidate], rows: dict[int, Row], vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Candidate]:
    """The candidates that pass, each with its span and the row's own spelling."""
    plan_of = cache(lambda name: make_plan(name, vocabulary) if name in vocabulary.relations else None)
    kept = []
    for given in candidates:
        for candidate in _tidied(given, rows[given.qa_index], vocabulary):
            row, relation = rows[candidate.qa_index], vocabulary.relations.get(candidate.relation, _FOUND)
            span = locate(candidate.value, relation.type, row) if words(candidate.value) else None
            if span is None:
                rejected.append(rejection(candidate, "the row does not contain the value"))
                continue
            written = str(getattr(row, span.field)[span.start : span.end])
            # The span ends with a word, and the value may go on: "Why Not?", "40%".
            as_written = match_key(written) == match_key(candidate.value) and written not in candidate.value
            found = candidate._replace(value=written if as_written else candidate.value, span=span)
            if fault := (
                _shape_fault(found, row, span, relation)
                or ((plan := plan_of(candidate.relation)) and _cue_fault(row, span, plan))
            ):
                rejected.append(rejection(found, fault))
            else:
                kept.append(found)
    return kept


def _tidied(candidate: Candidate, row: Row, vocabulary: Vocabulary) -> list[Candidate]:
    relation, value = vocabulary.relations.get(candidate.relation, _FOUND), unquoted(candidate.value)
    value = re.sub(r"(?<=[a-z]{3})\.$", "", value)
    if relation.type == "date" and not date_readings(value):
        # A model may leave the year to the relation that is named for it.
        dates = DATE.findall(f"{row.answer}\n{row.question}")
        given = set(words(_ORDINAL.sub("", value)))
        value = next((date for date in dates if given <= set(words(_ORDINAL.sub("", date)))), value)
    if relation.year_of and date_readings(value):
        return [candidate._replace(relation=relation.year_of, value=value)]
    if relation.cues.shape in ("city", "place", "country") and ", " in value:
        parts = value.split(", ")
        value = parts[-1 if relation.cues.shape == "country" else 0]
    parts = value.split()
    if relation.type in ("text", "name"):
        while len(parts) > 1 and (parts[0].lower() in lexicon.ARTICLES or _is_praise(parts[0])):
            parts.pop(0)
    if relation is not _FOUND and len(parts) > 1 and parts[-1] == candidate.relation:
        parts.pop()
    return [candidate._replace(value=" ".join(parts))]


def _is_praise(word: str) -> bool:
    return word.islower() and morphology.is_praise(word)


def _shape_fault(candidate: Candidate, row: Row, span: Span, relation: Relation) -> str | None:
    value, said, cues = candidate.value, words(candidate.value), relation.cues
    if content_words(value) <= set(words(candidate.subject)) or set(said) <= set(candidate.relation.split("_")):
        return "the value repeats the subject or the relation"
    if relation.type in ORDERED_TYPES:
        return None
    if sum(map(value.count, '"“”')) % 2:
        return "the value runs past its quotation mark"
    quoted = is_quoted(row, span)
    named = quoted or all(
        not word.islower() or word in lexicon.STOP_WORDS | lexicon.NAME_PARTICLES for word in value.split()
    )
    named = named and not value.islower() and len(said) <= _MOST_NAME_WORDS
    if relation.type == "text":
        plain = len(said) <= _MOST_TERM_WORDS and not (set(said) - FILLER_WORDS) & _VAGUE
        fits = (plain or (named and relation is _FOUND)) and not (
            cues.shape == "occupation" and _NO_TRADE.search(value)
        )
        if cues.known and cues.patterns and all("{known}" in pattern for pattern in cues.patterns):
            fits = match_key(value) in map(match_key, cues.known)
    elif relation.type == "title":
        fits = named and (quoted or len(said) > 1)
    elif relation.type == "person":
        fits = named and may_name_person(value) and "'s" not in value
    else:
        fits = named and (not cues.heads or quoted or not {head.lower() for head in cues.heads}.isdisjoint(said))
        fits = fits and (cues.shape not in ("city", "country") or is_country(value) == (cues.shape == "country"))
    return (
        None if fits else f"the value does not look like a {cues.shape or relation.type.replace('text', 'short term')}"
    )


_VAGUE = (
    lexicon.PRONOUNS
    | lexicon.POSSESSIVES
    | lexicon.AUXILIARIES
    | {"various", "several", "many", "numerous", "some", "yes", "no", "unknown"}
)


def _cue_fault(row: Row, span: Span, plan: Plan) -> str | None:
    sentence, start, end = tokens_at(split_sentences(getattr(row, span.field), span.field), span)
    if not _speaks_of(row, plan):
        return "the row has no word of the relation"
    if _is_said_of_another(sentence, start, end, plan):
        return "the row says it of another relative"
    if match_around(plan.unless.possible(set(sentence.words)), sentence, start, end, True):
        return "the words around the value speak against the relation"
    return None


def _speaks_of(row: Row, plan: Plan) -> bool:
    """A relation without cue words is offered to every row, and a model fits any name to it."""
    relation, english = plan.relation, plan.relation.english
    if relation.cues.words or relation.cues.relative or relation.discovered or plan.shape == "occupation":
        return True
    wording = [plan.name.replace("_", " "), *english.phrases, *english.questions, *english.predicates]
    own = {word for text in wording for word in words(SLOT.sub("", text))} - lexicon.STOP_WORDS
    present = set(words(f"{row.question} {row.answer}"))
    return any(inflections(word) & present for word in own)


def _is_said_of_another(sentence: Sentence, start: int, end: int, plan: Plan) -> bool:
    """A value belongs to the relative right after it ("a baker father"), or else to the last one before it."""
    relatives = lexicon.MALE_RELATIVES | lexicon.FEMALE_RELATIVES
    near = [word for word in (sentence.word(end), *reversed(sentence.words[:start])) if word in relatives]
    if not near or "respectively" in sentence.words or "both" in sentence.words:
        return False
    own = plan.relation.cues.relative
    return near[0] not in own if own else plan.shape == "occupation"
