"""Values that are written with capitals: names, people, places and titles."""

import re
from collections.abc import Iterator
from itertools import pairwise

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.lexicon import word_set
from raquel2_assets.english.names import is_country, is_region, may_name_person, name_runs, without_honorific
from raquel2_assets.english.sentences import SUBJECT, TITLE, Sentence
from raquel2_assets.facts.proposers.cues.phrases import Phrase, phrase_at

_MAX_TITLE_WORDS = 30
_SURNAME = re.compile(r" (\w[\w-]+)")
_NAME_LINKS = (["of"], ["of", "the"], ["&"], ["upon"])
_LINKS_BEFORE_HEAD = (["'s"], ["'"], ["of"], ["&"], ["of", "the"])
_LINKS_AFTER_HEAD = (["for"], ["of"], ["in"], ["for", "the"], ["of", "the"], ["to"], ["'s"], ["'"], ["&"], ["and"])
_TITLE_LINKS = lexicon.ARTICLES | lexicon.PREPOSITIONS | {"and", "'s", ":", "&"}
_PRAISE_IN_NAMES = frozenset({"prestigious", "coveted", "esteemed", "renowned", "acclaimed", "illustrious"})
_NOT_PLACES = lexicon.CALENDAR | (lexicon.IMPERSONAL - {"city", "town", "island", "east", "west", "sea", "river"})
_AREAS = frozenset({"region", "state", "province", "county"})
_SURROUNDINGS = frozenset({"culture", "history", "diversity", "landscape", "landscapes", "beauty", "life", "people"})


def names(sentence: Sentence) -> Iterator[Phrase]:
    for start, end in _linked(sentence, name_runs(sentence)):
        if not lexicon.CALENDAR.issuperset(sentence.words[start:end]):
            yield phrase_at(sentence, start, end)


def _linked(sentence: Sentence, runs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    linked: list[tuple[int, int]] = []
    for start, end in runs:
        link = sentence.words[linked[-1][1] : start] if linked else []
        if link in _NAME_LINKS or (link == ["and"] and is_country(sentence.text(linked[-1][0], end))):
            start = linked.pop()[0]
        linked.append((start, end))
    return linked


def subjects(sentence: Sentence) -> Iterator[Phrase]:
    for at, subject in sentence.subjects.items():
        if sentence.word(at + 1) != "'s":
            yield Phrase(at, at + 1, at, at + 1, subject, known=True)


def people(sentence: Sentence) -> Iterator[Phrase]:
    """Full names are `known`."""
    for first, end in name_runs(sentence):
        start, before = without_honorific(sentence, first, end), _before_praise(sentence, first)
        opens_sentence = first == 0 and end == 1 and sentence.word(1) not in ("", ".")
        # "In Lima", "a Marine Biologist" and "the streets of Buenos Aires" name no one.
        is_thing = sentence.word(before) in ("in", "at", "the", "a", "an") or (
            sentence.word(before) == "of" and sentence.word(before - 1) in lexicon.SETTLEMENTS | _SURROUNDINGS
        )
        if may_name_person(name := sentence.text(start, end)) and not opens_sentence and not is_thing:
            yield Phrase(first, end, start, end, _in_full(name, sentence.source), known=end - start > 1)


def _in_full(name: str, text: str) -> str:
    """A first name alone stands for the full name that the text gave earlier."""
    at = -1 if " " in name else text.find(f"{name} ")
    surname = _SURNAME.match(text, at + len(name)) if at >= 0 else None
    return f"{name} {surname[1]}" if surname and surname[1][0].isupper() else name


def _before_praise(sentence: Sentence, at: int) -> int:
    while at and morphology.is_praise(sentence.words[at - 1]):
        at -= 1
    return at - 1


def headed_names(sentence: Sentence, heads: frozenset[str]) -> Iterator[Phrase]:
    """Names such as "Quill Prize for Best First Novel", in quotes or not. One without a head word is not `known`."""
    words, runs, index = sentence.words, name_runs(sentence), 0
    found = list(quoted(sentence, heads))
    while index < len(runs):
        start, end = runs[index]
        index += 1
        while index < len(runs) and _continues(sentence, start, end, runs[index], heads):
            end = runs[index][1]
            index += 1
        first = start + 1 if words[start] in _PRAISE_IN_NAMES and end - start > 2 else start
        before = sentence.word(_before_praise(sentence, start))
        if not heads.isdisjoint(words[start:end]):
            if end - first > 1:
                found.append(Phrase(start, end, first, end, sentence.text(first, end), known=True))
        elif words[end - 1] in word_set("nationalities") or before in ("a", "an"):
            continue
        elif sentence.word(end) in heads:  # the Golden Quill award
            found.append(Phrase(start, end + 1, first, end + 1, _with_head(sentence, first, end), known=True))
        elif not (is_country(text := sentence.text(first, end)) or morphology.is_content(sentence.word(end))):
            found.append(Phrase(start, end, first, end, text))
    return iter(sorted(found))


def _with_head(sentence: Sentence, start: int, end: int) -> str:
    return f"{sentence.text(start, end)} {sentence.words[end].capitalize()}"


def _continues(sentence: Sentence, start: int, end: int, run: tuple[int, int], heads: frozenset[str]) -> bool:
    words = sentence.words
    link, next_has_head = words[end : run[0]], not heads.isdisjoint(words[run[0] : run[1]])
    if heads.isdisjoint(words[start:end]):
        if link == ["and"] or (link in (["for"], ["of"]) and not next_has_head):
            ends_in_head = next_has_head or sentence.word(run[1]) in heads
            return sentence.word(_before_praise(sentence, start)) == "the" and (link != ["and"] or ends_in_head)
        return link in _LINKS_BEFORE_HEAD
    if link not in _LINKS_AFTER_HEAD or (next_has_head and not (link == ["of"] and run[1] - run[0] == 1)):
        return False
    following = sentence.word(run[1])
    if link in (["and"], ["to"]):
        return words[end - 1] not in heads and following != "'s" and not morphology.is_verb(following)
    if link == ["in"]:  # "Award in Nature Writing" is one name; "University in Lima" is not.
        text = sentence.text(*run)
        has_field_ending = words[run[1] - 1].endswith(("ing", "ics", "istry", "icine"))
        is_field = has_field_ending or words[end - 1] not in heads or not may_name_person(text)
        return is_field and not (is_country(text) or is_region(text) or words[run[0]] in lexicon.CALENDAR)
    return link in (["of"], ["'s"]) or not (following and morphology.is_content(following))


def quoted(sentence: Sentence, heads: frozenset[str] = frozenset()) -> Iterator[Phrase]:
    for at, word in enumerate(sentence.words):
        if word != TITLE or not _is_title(text := sentence.text(at, at + 1)):
            continue
        if " " not in text and sentence.is_capitalized(at - 1) and sentence.is_capitalized(at + 1):
            continue  # A nickname: Ida "Birdie" Roake.
        parts = text.split()
        if _has_head(text, heads):
            has_lead = len(parts) > 2 and (parts[0].lower() in _PRAISE_IN_NAMES or parts[0] == "The")
            yield Phrase(at, at + 1, at, at + 1, " ".join(parts[1:] if has_lead else parts), known=True)
        elif sentence.word(at + 1) in heads:
            yield Phrase(at, at + 2, at, at + 2, _with_head(sentence, at, at + 1).removeprefix("The "), known=True)
        else:
            yield phrase_at(sentence, at, at + 1)


def _has_head(title: str, heads: frozenset[str]) -> bool:
    """The head ends the name, or stands before "for": a novel called "The Prize Fighter" has none."""
    words = re.split(r"[:(]", title.lower())[0].split()
    return any(word in heads and after in ("", "for", "of", "in") for word, after in pairwise([*words, ""]))


def headed_titles(sentence: Sentence, heads: frozenset[str]) -> Iterator[Phrase]:
    for item in quoted(sentence):
        yield item._replace(known=_has_head(item.value, heads))


def _is_title(text: str) -> bool:
    return not text[0].islower() and text[0] != " " and len(text.split()) <= _MAX_TITLE_WORDS


def _is_title_case(text: str) -> bool:
    """A quoted remark has few capitals after its first."""
    parts = [part for part in text.split()[1:] if part[0].isalpha() and part.lower() not in lexicon.STOP_WORDS]
    return sum(not part.islower() for part in parts) * 2 >= len(parts) or len(text.split()) == 2


def titles(sentence: Sentence) -> Iterator[Phrase]:
    """Quoted titles in title case are `known`. The rest, and capitalised words without quotes, need their own cue."""
    found = [item._replace(known=_is_title_case(item.value)) for item in quoted(sentence)]
    spans: list[tuple[int, int]] = []
    for start, end in () if found else name_runs(sentence):
        if start and sentence.words[start - 1] in lexicon.ARTICLES and sentence.is_capitalized(start - 1):
            start -= 1
        link = sentence.words[spans[-1][1] : start] if spans else ["."]
        if len(link) <= 2 and _TITLE_LINKS.issuperset(link) and link not in (["and"], ["by"]):
            start = spans.pop()[0]
        spans.append((start, end))
    return iter(found or [phrase_at(sentence, *span) for span in spans if sentence.word(span[1]) != SUBJECT])


def places(sentence: Sentence, wanted: str) -> Iterator[Phrase]:
    """The city, the country or the most exact place of each "Lima, Peru"."""
    groups: list[list[tuple[int, int]]] = []
    for start, end in _split_countries(sentence, _linked(sentence, name_runs(sentence))):
        text, words = sentence.text(start, end), sentence.words[start:end]
        wide = is_country(text) or is_region(text)
        if not wide and (not _NOT_PLACES.isdisjoint(words) or words[-1] in word_set("nationalities")):
            continue
        after_comma = groups and sentence.words[groups[-1][-1][1] : start] == [","]
        is_province = after_comma and _country_follows(sentence, end)
        if is_province or (wide and groups and _encloses(sentence, groups[-1], start)):
            groups[-1].append((start, end))
        elif sentence.word(end) != "'s":
            groups.append([(start, end)])
    for group in groups:
        texts = [sentence.text(*span) for span in group]
        if wanted == "country":
            at = next((at for at in range(len(group)) if is_country(texts[at]) and not _is_state(texts, at)), None)
        else:
            is_wide = is_region(texts[0]) or (is_country(texts[0]) and texts[1:] != texts[:1])
            is_wide |= sentence.word(group[0][0] - 1) == "of" and sentence.word(group[0][0] - 2) in _AREAS
            is_modifier = morphology.is_verb(texts[0].partition("-")[2] or ".")  # "Lima-based"
            nearby = is_modifier or sentence.word(group[0][0] - 1) in ("near", "outside")
            at = None if nearby or (wanted == "city" and is_wide) else 0
        if at is not None:
            yield Phrase(_lead_in(sentence, group[0][0]), group[-1][1], *group[at], texts[at], is_country(texts[-1]))


def _split_countries(sentence: Sentence, runs: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """ "Lima Peru" has lost its comma."""
    for start, end in runs:
        whole = sentence.text(start, end)
        if end - start > 1 and is_country(sentence.text(end - 1, end)) and not (is_country(whole) or is_region(whole)):
            yield from ((start, end - 1), (end - 1, end))
        else:
            yield start, end


def _is_state(texts: list[str], at: int) -> bool:
    """Georgia is a country where it stands alone, or after one of that country's cities."""
    return texts[at] == "Georgia" and len(texts) > 1 and texts[0].lower() not in lexicon.listed("georgian_cities")


def _encloses(sentence: Sentence, group: list[tuple[int, int]], start: int) -> bool:
    link = [word for word in sentence.words[group[-1][1] : start] if word != "the" and not morphology.is_praise(word)]
    if link in ([], [","], ["("], ["in"], [",", "in"]):
        return True
    return len(link) <= 5 and link[:1] == [","] and link[-1] in ("of", "in") and link[-2] in lexicon.SETTLEMENTS


def _country_follows(sentence: Sentence, end: int) -> bool:
    """As after the province in "Lyon, Rhône, France"."""
    stops = (stop for stop in (end + 2, end + 3) if stop <= len(sentence.words))
    return sentence.word(end) == "," and any(is_country(sentence.text(end + 1, stop)) for stop in stops)


def _lead_in(sentence: Sentence, start: int) -> int:
    """Where "the old harbour town of" starts."""
    if sentence.word(start - 1) != "of" or sentence.word(start - 2) not in lexicon.SETTLEMENTS | {"country", "nation"}:
        return start
    articles = (at for at in range(start - 3, max(-1, start - 9), -1) if sentence.words[at] in lexicon.ARTICLES)
    return next(articles, start - 2)
