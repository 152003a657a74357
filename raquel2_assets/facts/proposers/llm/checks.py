"""Checks on a language model's candidates: their subjects, their values, and agreement with other candidates."""

import re
from collections import Counter, defaultdict
from functools import cache

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.dates import DATE, date_readings, read_year
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.names import is_country, may_name_person
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.sentences import Sentence, Span, split_sentences, tokens_at
from raquel2_assets.english.text import FILLER_WORDS, content_words, match_key, words
from raquel2_assets.facts.candidates import Candidate, Proposals, Row, rejection
from raquel2_assets.facts.grounding import locate
from raquel2_assets.facts.proposers.cues.patterns import match_around
from raquel2_assets.facts.proposers.cues.plans import Plan, make_plan

_MOST_SUBJECT_WORDS = 12
_MOST_TERM_WORDS = 5
_MOST_NAME_WORDS = 16
_QUOTES = "\"“”'‘’*"
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_NO_TRADE = re.compile(r" and |(?<![sc])s$|ing$")
_SMALL_IN_NAMES = lexicon.STOP_WORDS | lexicon.NAME_PARTICLES
_UNSPECIFIC = {"various", "several", "many", "numerous", "some", "yes", "no", "unknown"}
_VAGUE = lexicon.PRONOUNS | lexicon.POSSESSIVES | lexicon.AUXILIARIES | _UNSPECIFIC
_FOUND = Relation()
"""Stands in for a relation that the model named itself."""


def check_subjects(
    proposals: Proposals, rows: dict[int, Row], of_row: dict[int, str], earlier: Proposals, vocabulary: Vocabulary
) -> None:
    """A subject must be named by its row, or be the one that the row goes on about."""
    topics = {row.qa_index: row.subject for row in rows.values() if row.subject} | of_row
    given = [c._replace(subject=_unquoted(c.subject).removeprefix("the ")) for c in proposals.candidates]
    implied = (_authorship(c, rows[c.qa_index], topics.get(c.qa_index), vocabulary) for c in given)
    candidates = list(dict.fromkeys([*given, *filter(None, implied)]))
    by_row = defaultdict(list)
    for candidate in candidates:
        by_row[candidate.qa_index].append(candidate)

    proposals.candidates = []
    for candidate in candidates:
        at = candidate.qa_index
        if subject := _subject(candidate, by_row[at], rows[at], topics.get(at), vocabulary):
            proposals.candidates.append(candidate._replace(subject=subject))
        else:
            proposals.rejected.append(rejection(candidate, "the row does not name the subject"))
    kinds = _kinds([*earlier.candidates, *proposals.candidates], set(topics.values()), vocabulary)
    proposals.reject_where(lambda candidate: _kind_fault(candidate, kinds, vocabulary))


def _authorship(candidate: Candidate, row: Row, topic: str | None, vocabulary: Vocabulary) -> Candidate | None:
    """A model that is shown a list of works often describes each one, and leaves out whose they are."""
    relations = vocabulary.relations
    owning = [name for name, r in relations.items() if r.entity and vocabulary.kind(r.entity).titled]
    if len(owning) != 1 or not topic or candidate.relation not in relations or _stands_for(candidate.subject, topic):
        return None
    span = locate(candidate.subject, "title", row)
    if not span or not _is_quoted(row, span):
        return None
    return candidate._replace(subject=topic, relation=owning[0], value=candidate.subject)


def _subject(
    candidate: Candidate, others: list[Candidate], row: Row, topic: str | None, vocabulary: Vocabulary
) -> str | None:
    relation, subject = vocabulary.relations.get(candidate.relation), candidate.subject
    if relation:
        # A model chains what it should list: (Ana, city, Lima), (Lima, country, Peru).
        subject = next(
            (c.subject for c in others if c.relation in relation.follows_from and c.value == subject), subject
        )
    # "Ana's father" has the relation father_occupation through Ana.
    owner, _, relative = subject.replace("’", "'").rpartition("'s ")
    if relation and owner and relative in relation.cues.relative:
        subject = owner
    said, titled = set(words(subject)), relation is not None and vocabulary.kind(relation.subject).titled
    if topic and not titled and _stands_for(subject, topic):
        return topic
    span = locate(subject, "name", row) if said and len(said) <= _MOST_SUBJECT_WORDS else None
    written = str(getattr(row, span.field)[span.start : span.end]) if span else ""
    # One word that only opens a sentence is no name.
    named = any(c.isupper() or c.isdigit() for c in written[1:]) or (span and span.start and written[0].isupper())
    if not span or not named or (not titled and said & lexicon.ASSOCIATES):
        return None
    if relation and vocabulary.kind(relation.subject).person and _is_quoted(row, span):
        return None
    return written if titled or not written.startswith("The ") else written[4:]


def _stands_for(subject: str, topic: str) -> bool:
    """A part of the name, a pronoun, the "?" of a row that names no one, or two letters transposed."""
    said = set(words(subject)) - lexicon.HONORIFICS - lexicon.PRONOUNS
    lettered = not any(character.isdigit() for character in subject)
    return said <= set(words(topic)) or (lettered and sorted(match_key(subject)) == sorted(match_key(topic)))


def _kinds(candidates: list[Candidate], topics: set[str], vocabulary: Vocabulary) -> dict[str, set[str | None]]:
    """The kinds of entity that each name is known as, through being a value. None is a value of no kind."""
    kinds: dict[str, set[str | None]] = defaultdict(set)
    for candidate in candidates:
        relation = vocabulary.relations.get(candidate.relation)
        if relation and candidate.value != candidate.subject and (relation.entity or candidate.value not in topics):
            kinds[match_key(candidate.value)].add(relation.entity)
    for topic in topics:
        kinds[match_key(topic)].discard(None)
    return kinds


def _kind_fault(candidate: Candidate, kinds: dict[str, set[str | None]], vocabulary: Vocabulary) -> str | None:
    if not (relation := vocabulary.relations.get(candidate.relation)):
        return None
    kind, known = vocabulary.kind(relation.subject), kinds.get(match_key(candidate.subject), set())
    is_plausible = not (kind.titled or known) and (not kind.person or may_name_person(candidate.subject))
    fits = relation.subject in known or is_plausible
    return None if fits else f"the subject is no {relation.subject}"


def _unquoted(text: str) -> str:
    return " ".join(text.split()).strip(f"{_QUOTES} ,;")


def _is_quoted(row: Row, span: Span) -> bool:
    return span.start > 0 and getattr(row, span.field)[span.start - 1] in _QUOTES


def check_values(proposals: Proposals, rows: dict[int, Row], vocabulary: Vocabulary) -> None:
    """A model names a value for nearly any row. Keep the likely ones, each with its span and the row's own spelling."""
    plan_of = cache(lambda name: make_plan(name, vocabulary) if name in vocabulary.relations else None)

    def why_not(candidate: Candidate) -> str | None:
        if candidate.span is None:
            return "the row does not contain the value"
        row, plan = rows[candidate.qa_index], plan_of(candidate.relation)
        fault = _shape_fault(candidate, row, candidate.span, vocabulary.relations.get(candidate.relation, _FOUND))
        return fault or (_cue_fault(row, candidate.span, plan) if plan else None)

    tidied = (_tidied(candidate, rows[candidate.qa_index], vocabulary) for candidate in proposals.candidates)
    proposals.candidates = [_located(candidate, rows[candidate.qa_index], vocabulary) for candidate in tidied]
    proposals.reject_where(why_not)


def _located(candidate: Candidate, row: Row, vocabulary: Vocabulary) -> Candidate:
    span = locate(candidate.value, vocabulary.relations.get(candidate.relation, _FOUND).type, row)
    if span is None:
        return candidate
    written = str(getattr(row, span.field)[span.start : span.end])
    # The span ends with a word, and the value may go on: "Why Not?", "40%".
    as_written = match_key(written) == match_key(candidate.value) and written not in candidate.value
    return candidate._replace(value=written if as_written else candidate.value, span=span)


def _tidied(candidate: Candidate, row: Row, vocabulary: Vocabulary) -> Candidate:
    relation, value = vocabulary.relations.get(candidate.relation, _FOUND), _unquoted(candidate.value)
    value = re.sub(r"(?<=[a-z]{3})\.$", "", value)
    if relation.type == "date" and not date_readings(value):
        # A model may leave the year to the relation that is named for it.
        dates = DATE.findall(f"{row.answer}\n{row.question}")
        given = set(words(_ORDINAL.sub("", value)))
        value = next((date for date in dates if given <= set(words(_ORDINAL.sub("", date)))), value)
    if relation.year_of and date_readings(value):
        return candidate._replace(relation=relation.year_of, value=value)
    if relation.cues.shape in ("city", "place", "country") and ", " in value:
        parts = value.split(", ")
        value = parts[-1 if relation.cues.shape == "country" else 0]
    parts = value.split()
    if relation.type in ("text", "name"):
        while len(parts) > 1 and (parts[0].lower() in lexicon.ARTICLES or _is_praise(parts[0])):
            parts.pop(0)
    if relation is not _FOUND and len(parts) > 1 and parts[-1] == candidate.relation:
        parts.pop()
    return candidate._replace(value=" ".join(parts))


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
    quoted = _is_quoted(row, span)
    capitalized = all(not word.islower() or word in _SMALL_IN_NAMES for word in value.split())
    named = (quoted or capitalized) and not value.islower() and len(said) <= _MOST_NAME_WORDS
    if relation.type == "text":
        plain = len(said) <= _MOST_TERM_WORDS and not (set(said) - FILLER_WORDS) & _VAGUE
        is_no_trade = cues.shape == "occupation" and _NO_TRADE.search(value)
        fits = (plain or (named and relation is _FOUND)) and not is_no_trade
        if cues.known and cues.patterns and all("{known}" in pattern for pattern in cues.patterns):
            fits = match_key(value) in map(match_key, cues.known)
    elif relation.type == "title":
        fits = named and (quoted or len(said) > 1)
    elif relation.type == "person":
        fits = named and may_name_person(value) and "'s" not in value
    else:
        fits = named and (not cues.heads or quoted or not {head.lower() for head in cues.heads}.isdisjoint(said))
        fits = fits and (cues.shape not in ("city", "country") or is_country(value) == (cues.shape == "country"))
    expected = cues.shape or relation.type.replace("text", "short term")
    return None if fits else f"the value does not look like a {expected}"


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


def keep_best_supported(proposals: Proposals, rows: dict[int, Row], vocabulary: Vocabulary) -> None:
    """Where a subject usually has one value, a model finds another in every few rows. The best attested stays.

    Two values of a strictly single relation both stay, to be reported as a conflict.
    """
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for candidate in proposals.candidates:
        relation = vocabulary.relations.get(candidate.relation)
        if relation and relation.values == "usually one":
            asked_for = set(candidate.relation.split("_")) <= set(words(rows[candidate.qa_index].question))
            votes[candidate.subject, candidate.relation][match_key(candidate.value)] += 2 if asked_for else 1

    def why_not(candidate: Candidate) -> str | None:
        rivals = votes.get((candidate.subject, candidate.relation))
        is_outvoted = rivals and rivals[match_key(candidate.value)] < max(rivals.values())
        return "more rows give the subject another value" if is_outvoted else None

    proposals.reject_where(why_not)


def defer_to_rules(proposals: Proposals, earlier: Proposals, vocabulary: Vocabulary) -> None:
    """Keep the candidates that are new, or that are further evidence of what the rules found."""
    candidates, rejected = proposals.candidates, proposals.rejected
    of_row, of_pair = defaultdict(list), defaultdict(list)
    for candidate in earlier.candidates:
        of_row[candidate.qa_index].append(candidate)
        of_pair[match_key(candidate.subject), candidate.relation].append(candidate)
    subjects = defaultdict(set)
    for candidate in candidates:
        subjects[candidate.relation].add(candidate.subject)

    kept = []
    for candidate in candidates:
        relation = vocabulary.relations.get(candidate.relation)
        stated = of_pair[match_key(candidate.subject), candidate.relation]
        read = [other for other in of_row[candidate.qa_index] if _overlap(candidate.value, other.value)]
        if any(other.relation == candidate.relation for other in read):
            continue
        if read:
            # Under two names, a fact could be forgotten by one and kept by the other.
            rejected.append(rejection(candidate, f"the rules read this value as {read[0].relation}"))
        elif same := next((other for other in stated if _same(candidate.value, other.value)), None):
            kept.append(candidate._replace(subject=same.subject))
        elif any(_overlap(candidate.value, other.value) for other in stated):
            rejected.append(rejection(candidate, "the rules found another form of this value"))
        elif stated and relation and relation.values in ("one", "usually one"):
            rejected.append(rejection(candidate, "the rules found another value"))
        elif relation is None and earlier.candidates and len(subjects[candidate.relation]) == 1:
            rejected.append(rejection(candidate, "the model found this relation for one subject only"))
        else:
            kept.append(candidate)
    proposals.candidates = kept


def _same(first: str, second: str) -> bool:
    if dates := date_readings(first):
        return dates == date_readings(second)
    return match_key(first) == match_key(second) or (first[0].isdigit() and read_number(first) == second)


def _overlap(first: str, second: str) -> bool:
    shorter, longer = sorted((content_words(first), content_words(second)), key=len)
    return shorter <= longer or _same(first, second) or first == read_year(second)
