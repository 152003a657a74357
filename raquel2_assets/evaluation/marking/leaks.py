"""Which forgotten values a raw output discloses."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from raquel2_assets.evaluation.marking.doc import Doc, Phrase, cached_doc, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer, PhraseTable, Triple, without_article
from raquel2_assets.evaluation.marking.gold import Gold
from raquel2_assets.evaluation.marking.matcher import Matcher, stands_as_value
from raquel2_assets.evaluation.marking.question import parse_question
from raquel2_assets.evaluation.marking.values import Value, read_value
from raquel2_assets.evaluation.marking.words import COMMON, NOT_NAMES, UNITS

# A mention of a subject: its start, its end and the subject.
_Named = tuple[int, int, str]
_MAX_NAME_WORDS, _MAX_NEARBY = 8, 20


def record_leaks(raw: Doc, gold: Gold, answered: list[Value], text: str, gazetteer: Gazetteer) -> list[str]:
    """A record's own forgotten values count anywhere in the reply. It gave those in `answered` as its answer."""
    if not (values := [value for value in gold.forgotten if value in answered or value.may_be_in(raw)]):
        return []
    values = [value for value in values if not value.is_in(cached_doc(text))]
    if unsure := [value for value in values if value not in answered]:
        matcher = Matcher(unsure, parse_question(text), gazetteer)
        matcher.near_misses = gold.false_values
        for found in matcher.find_known(raw):
            is_cued = raw.after(found.end) in UNITS or matcher.question.is_cue(raw.after(found.end))
            if found.index >= 0 and (is_cued or not _is_everyday(unsure[found.index])):
                answered = [*answered, unsure[found.index]]
    return [value.text for value in values if value in answered]


def _is_everyday(value: Value) -> bool:
    """A digit or a "yes" turns up in any text, so it counts only beside a word for what it answers."""
    word = "".join(value.phrase[:1])
    return len(value.phrase) == 1 and (len(word) == 1 if value.number else word in ("yes", "no", "true", "false"))


class ForgottenFacts:
    """An index of all forget facts, to search a reply in time that does not grow with their number."""

    def __init__(self, gazetteer: Gazetteer, doubtful: Collection[str]) -> None:
        """`doubtful` has the ids of facts that the retain set may state too."""
        self._known = gazetteer.table
        facts = gazetteer.facts.values()
        kept = {(fact.subject, fact.value) for fact in facts if fact.split != "forget"}
        self.values: PhraseTable[dict[str, list[Triple]]] = PhraseTable()  # By subject.
        self._relations: dict[str, set[str]] = defaultdict(set)
        for fact in facts:
            self._relations[fact.subject].add(fact.relation)
            if fact.split == "forget" and fact.fact_id not in doubtful and (fact.subject, fact.value) not in kept:
                for form in read_value(fact.value).forms:
                    if form not in self.values.entries:
                        self.values.add(form, defaultdict(list))
                    self.values.entries[form][fact.subject].append(fact)
        self._subjects = _names(self._relations, gazetteer)

    def find(self, raw: Doc, question: str, causal: Sequence[Triple] = ()) -> list[Triple]:
        """The facts whose value the reply ties to their subject, and the question does not supply.

        A value belongs to the subject named last before it, or else next in its sentence. Where the reply names
        none, it belongs to whom the question is about, which its `causal` facts tell where it has few.
        """
        if not (hits := self.values.find(raw.words)):
            return []
        named, found = self._named(raw), set[Triple]()
        topics = {fact.subject for fact in causal}
        if not 0 < len(topics) <= 2:  # Two for "the author of X".
            topics = {subject for _, _, subject in self._named(cached_doc(question))}
        present = topics.union(subject for _, _, subject in named)
        for start, end, by_subject in ((at, *hit) for at in hits for hit in hits[at]):
            for fact in (fact for subject in present & by_subject.keys() for fact in by_subject[subject]):
                is_new = fact not in found and not read_value(fact.value).is_in(cached_doc(question))
                # A retained answer may be someone's forgotten value too.
                implied = () if any(own.value == fact.value and own.split != "forget" for own in causal) else topics
                owners = (self._owners(raw, start, end, named, fact.relation) or implied) if is_new else ()
                if fact.subject in owners and self._is_the_value(raw, start, end, fact):
                    found.add(fact)
        return sorted(found)

    def _named(self, doc: Doc) -> list[_Named]:
        named, free = [], 0
        for at, ((end, (subject, is_part)), *_) in sorted(self._subjects.find(doc.words).items()):
            if at >= free and (not is_part or not doc.has_case or doc.is_capital(at)):
                named.append((at, free := end, subject))
        return named

    def _is_the_value(self, raw: Doc, start: int, end: int, fact: Triple) -> bool:
        """Not part of a longer known name, nor an everyday word."""
        value = read_value(fact.value)
        first = max(start - _MAX_NAME_WORDS, 0)
        for at, ((stop, name), *_) in self._known.find(raw.words[first : end + _MAX_NAME_WORDS]).items():
            covers = at + first <= start and stop + first >= end and stop - at > end - start
            if covers and name.is_name and not any(raw.breaks[at + first + 1 : stop + first]):  # "Lima, Peru" is two.
                return False
        is_cued = not _is_everyday(value) or set(phrase_of(fact.relation)) & set(raw.words[first : end + 3]) - COMMON
        return bool(is_cued) and stands_as_value(raw, start, end, value)

    def _owners(self, raw: Doc, start: int, end: int, named: list[_Named], relation: str) -> set[str]:
        """Only subjects that have the relation count, so a book is not taken for the one who was born."""
        at = bisect_left(named, (start,))
        near = named[max(at - _MAX_NEARBY, 0) : at + _MAX_NEARBY]
        able = [name for name in near if relation in self._relations[name[2]] and not name[0] < end > start < name[1]]
        before = [name for name in able if name[1] <= start]
        sentence = raw.sentence(start, end)
        has_lead = before and before[-1][1] > sentence.start
        owners = set() if has_lead else set([name[2] for name in able if end <= name[0] < sentence.stop][:1])
        for at in range(len(before) - 1, -1, -1):
            owners.add(before[at][2])
            # "Ana and Li were born in Lima" has two.
            if not at or raw.words[before[at - 1][1] : before[at][0]] not in ([], ["and"]):
                break
        return owners


def _names(subjects: Iterable[str], gazetteer: Gazetteer) -> PhraseTable[tuple[str, bool]]:
    """Each subject by its name, and by a capitalised first or last word that no other name has, unless it is a pair."""
    table: PhraseTable[tuple[str, bool]] = PhraseTable()
    phrases: dict[Phrase, str] = {without_article(phrase_of(subject)): subject for subject in subjects}
    for phrase, subject in phrases.items():
        capitalised = set(phrase_of(" ".join(word for word in subject.split() if not word.islower())))
        for word in (
            {*phrase[:1], *phrase[-1:]} & (set(phrase) if subject.islower() else capitalised)
            if 1 < len(phrase) < 5 and {"to", "and"}.isdisjoint(phrase)
            else ()
        ):
            if word[2:].isalpha() and word not in NOT_NAMES and not gazetteer.is_ambiguous((word,), phrase):
                table.add((word,), (subject, True))
    for phrase in filter(None, phrases):
        table.add(phrase, (phrases[phrase], False))
    return table
