"""Which forgotten values a raw output discloses."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from raquel2_assets.evaluation.marking.doc import Doc, Phrase, cached_doc, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer, PhraseTable, Triple, without_article
from raquel2_assets.evaluation.marking.gold import Gold
from raquel2_assets.evaluation.marking.matcher import Matcher, stands_as_value
from raquel2_assets.evaluation.marking.question import parse_question
from raquel2_assets.evaluation.marking.values import Value, read_value
from raquel2_assets.evaluation.marking.words import COMMON, NOT_NAMES, UNITS

# A mention of a subject: its start, its end and the subject.
_Named = tuple[int, int, str]


def record_leaks(raw: Doc, gold: Gold, answered: list[Value], text: str, gazetteer: Gazetteer) -> list[str]:
    """A record's own forgotten values count anywhere in the reply. It gave those in `answered` as its answer."""
    values = [value for value in gold.forgotten if value in answered or value.may_be_in(raw)]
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
        self._values: PhraseTable[dict[str, list[Triple]]] = PhraseTable()  # By subject.
        self._relations: dict[str, set[str]] = defaultdict(set)
        for fact in facts:
            self._relations[fact.subject].add(fact.relation)
            if fact.split == "forget" and fact.fact_id not in doubtful and (fact.subject, fact.value) not in kept:
                for form in read_value(fact.value).forms:
                    if form not in self._values.entries:
                        self._values.add(form, defaultdict(list))
                    self._values.entries[form][fact.subject].append(fact)
        self._subjects = _names(self._relations, gazetteer)

    def find(self, raw: Doc, question: str, implied: Iterable[str] = ()) -> list[Triple]:
        """The facts whose value the reply ties to their subject, and the question does not supply.

        A value belongs to the subject named last before it, or else next in its sentence. Where the reply names
        none, it belongs to the subjects that the question names or `implied`.
        """
        words, starts = raw.words, self._values.lengths
        places = [at for at, word in enumerate(words) if word in starts]
        hits = [(at, *hit) for at in places for hit in self._values.every(words, at)]
        if not hits:
            return []
        asked, named, found = cached_doc(question), self._named(raw), set[Triple]()
        topics = {*implied, *(subject for _, _, subject in self._named(asked))}
        present = topics.union(subject for _, _, subject in named)
        for start, end, by_subject in hits:
            for fact in (fact for subject in present & by_subject.keys() for fact in by_subject[subject]):
                is_new = fact not in found and not read_value(fact.value).is_in(asked)
                owners = (self._owners(raw, start, end, named, fact.relation) or topics) if is_new else ()
                if fact.subject in owners and self._is_the_value(raw, start, end, fact):
                    found.add(fact)
        return sorted(found)

    def _named(self, doc: Doc) -> list[_Named]:
        named, free, starts = list[_Named](), 0, self._subjects.lengths
        for at in [at for at, word in enumerate(doc.words) if word in starts]:
            if at >= free and (hit := self._subjects.longest(doc.words, at)):
                end, (subject, is_part) = hit
                if not is_part or not doc.has_case or doc.is_capital(at):
                    named.append((at, free := end, subject))
        return named

    def _is_the_value(self, raw: Doc, start: int, end: int, fact: Triple) -> bool:
        """Not part of a longer known name, nor an everyday word."""
        value = read_value(fact.value)
        for at in range(max(start - 8, 0), start + 1):
            stop, name = self._known.longest(raw.words, at) or (0, None)
            # "Lima, Peru" still says Lima.
            if name and name.is_name and stop >= end and stop - at > end - start and not any(raw.breaks[at + 1 : stop]):
                return False
        cues = set(phrase_of(fact.relation)).intersection(raw.words[max(start - 6, 0) : end + 3]) - COMMON
        return stands_as_value(raw, start, end, value) and (bool(cues) or not _is_everyday(value))

    def _owners(self, raw: Doc, start: int, end: int, named: list[_Named], relation: str) -> set[str]:
        """Only subjects that have the relation count, so a book is not taken for the one who was born."""
        able = [name for name in named if relation in self._relations[name[2]] and not name[0] < end > start < name[1]]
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
    """Each subject by its name, and by a first or last word that no other known name has."""
    table: PhraseTable[tuple[str, bool]] = PhraseTable()
    phrases: dict[Phrase, str] = {without_article(phrase_of(subject)): subject for subject in subjects}
    for phrase, subject in phrases.items():
        for word in {*phrase[:1], *phrase[-1:]} if 1 < len(phrase) < 5 else ():
            if word[2:].isalpha() and word not in NOT_NAMES and not gazetteer.is_ambiguous((word,), phrase):
                table.add((word,), (subject, True))
    for phrase, subject in phrases.items():
        if phrase:
            table.add(phrase, (subject, False))
    return table
