"""One row, read for one relation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.negation import asks_sidelong, asks_whether, confirms, factuality_at, rejects_question
from raquel2_assets.english.sentences import SUBJECT, TITLE, Sentence, Span
from raquel2_assets.facts.proposers.cues import name_shapes
from raquel2_assets.facts.proposers.cues.patterns import Match, match_around
from raquel2_assets.facts.proposers.cues.phrases import Phrase, gather_lists
from raquel2_assets.facts.proposers.cues.plans import Plan
from raquel2_assets.facts.subjects.owners import NOBODY, Owner, Scene, credited_to_another
from raquel2_assets.facts.subjects.topics import Form

Basis = Literal["pattern", "answer", "bare", "hint", "hedged", "unread", "refused"]
"""Why a value is taken: a pattern, the question, a pattern with no words, or a hint. The last three give no fact."""

_BEFORE_SHORT_ANSWER = (
    lexicon.ARTICLES | lexicon.PREPOSITIONS | {"yes", ",", "it", "is", "was", "they", "are", "were", "both"}
)
_BEFORE_A_PHRASE = frozenset({"for", "in", "is", "was", "on", "about", "writes", "wrote"})
_BEFORE_OF_OR_TO = frozenset({"field", "realm", "area", "domain", "contribution", "contributions", "contributes"})
_PADDING = lexicon.ARTICLES | lexicon.POSSESSIVES | {"and", "writing"}
_ACTORS = lexicon.ASSOCIATES | {SUBJECT, "he", "she", "him"}


class Hit(NamedTuple):
    subject: str | None
    relation: str
    value: str
    span: Span
    basis: Basis


@dataclass
class RowReader:
    scene: Scene
    plan: Plan
    forms: dict[str, Form]
    present: dict[int, set[str]]
    """The words of each sentence, by its `id`."""
    cued: bool
    """The row has one of the relation's words. Without, only its hints are tried."""

    def read(self) -> list[Hit]:
        scene, plan = self.scene, self.plan
        asked = self.cued and any(
            plan.asked.found_in(sentence, self.present[id(sentence)]) for sentence in scene.question
        )
        sidelong = (asked or plan.patterns.has_bare) and asks_sidelong(scene.question, plan.sidelong)
        found = [hit for sentence in scene.answer for hit in self._read(sentence, asked and not sidelong)]
        if sidelong:
            found = [hit._replace(basis="unread") if hit.basis == "bare" else hit for hit in found]
        single = plan.relation.values in ("one", "usually one")
        if single and any(hit.basis == "pattern" for hit in found):
            found = [hit for hit in found if hit.basis != "answer"]
        answered = {(hit.subject, hit.value) for hit in found if hit.basis in ("pattern", "answer")}
        for sentence in scene.question:
            for hit in self._read(sentence, asked=False):
                # An answer with another value corrects the question.
                corrected = single and answered and (hit.subject, hit.value) not in answered
                if not (corrected or (sidelong and hit.basis == "hint")) and self._is_granted(sentence, hit):
                    found.append(hit)
        return found

    def _is_granted(self, question: Sentence, hit: Hit) -> bool:
        if hit.basis in ("refused", "unread"):
            return True
        if hit.basis == "hedged" or rejects_question(self.scene.answer):
            return False
        return not asks_whether(question) or confirms(self.scene.answer)

    def _fits(self, subject: str) -> bool:
        return self.forms[subject] in self.plan.subject_forms

    def _read(self, sentence: Sentence, asked: bool) -> Iterator[Hit]:
        plan, present = self.plan, self.present[id(sentence)]
        patterns, hints = plan.patterns.possible(present) if self.cued else [], plan.hints.possible(present)
        headed = bool(plan.relation.cues.heads) and plan.relation.values == "many" and self.cued
        if plan.shape == "title" and TITLE not in present:  # Only quoted titles are known ones.
            patterns, hints = ([p for p in some if not p.known_only] for some in (patterns, hints))
        if not (patterns or hints or asked or headed) or not (candidates := self._candidates(sentence)):
            return
        unless = plan.unless.possible(present)
        is_single = plan.relation.values == "one"
        taken: set[Owner] = set()
        for items in _singly(sentence, candidates, plan) if is_single else gather_lists(sentence, candidates):
            start, end, known = items[0].start, items[-1].end, any(item.known for item in items)
            basis: Basis
            if match := match_around(patterns, sentence, start, end, known):
                basis = "bare" if match.bare else "pattern"
            elif (match := match_around(hints, sentence, start, end, known)) and match.bare:
                basis = "bare"
            elif match:
                basis = "pattern" if asked else "hint"
            elif asked and self._is_answer(sentence, items, first=not taken):
                basis = "answer"
            elif (known and headed) or (taken and plan.shape == "person" and plan.relation.values == "many"):
                basis = "unread"
            elif headed and asked and (match := match_around(patterns, sentence, start, end, known=True)):
                # "Took the Golden Cup" may name a prize that has no head word.
                is_named = sentence.word(start - 1) == "the" and match.start >= start - 3
                basis, match = "unread", match._replace(known_only=not is_named)
            else:
                continue
            match = match or Match(start, end, bare=True, known_only=items[0].known)
            factuality = factuality_at(sentence, start, end)
            owner = self._owner(sentence, start, end, match, basis)
            excluded = unless and match_around(unless, sentence, start, end, known)
            if excluded or factuality == "denied" or not self._accepts(owner, sentence, items[0], asked):
                basis = "refused"
            elif factuality == "hedged":
                basis = "refused" if basis == "hint" else "hedged"
            elif is_single and owner in taken:  # "Born in Lima to a baker in Oslo" states one birthplace.
                continue
            elif basis != "hint":
                taken.add(owner)
            for item in items:
                # In "the Quill Prize and the Golden Cup", the first vouches for the second.
                alike = plan.shape == "person" or (asked and plan.shape == "phrase")
                vouched = basis != "unread" and (alike or sentence.word(item.start - 1) == "the")
                if item.value and item.value != owner.subject and (item.known or vouched or not match.known_only):
                    span = sentence.span(item.value_start, item.value_end)
                    yield Hit(owner.subject, plan.name, item.value, span, basis)

    def _candidates(self, sentence: Sentence) -> list[Phrase]:
        plan = self.plan
        cues = plan.relation.cues
        found = [item for item in plan.find(sentence) if not _is_never(item.value.lower(), plan)]
        if sentence.subjects and plan.shape in ("name", "person") and not (cues.heads or cues.known):
            found += [item for item in name_shapes.subjects(sentence) if self._may_be_value(item.value)]
            found.sort()
        return found

    def _may_be_value(self, subject: str) -> bool:
        if self.plan.value_forms:
            return self.forms[subject] in self.plan.value_forms
        return subject != self.scene.topic and self.forms[subject] != "definite"

    def _is_answer(self, sentence: Sentence, items: list[Phrase], first: bool) -> bool:
        """Whether these are what the question asked for, though no pattern says so."""
        shape, start, following = self.plan.shape, items[0].start, sentence.word(items[-1].end)
        opening = sentence is self.scene.answer[0]
        if opening and _BEFORE_SHORT_ANSWER.issuperset(sentence.words[:start]):
            is_aside = following in (",", "(") and shape not in ("phrase", "topic") and sentence.word(start) != "yes"
            if self.plan.relation.cues.heads and not items[0].known:
                return following in ("", ".") and self._asks_directly()
            if following in ("", ".", "!") or is_aside:
                return True
        if shape in ("person", "phrase") and rejects_question(self.scene.answer):
            return False
        if shape == "person" and self.plan.relation.cues.relative and sentence.word(start - 1) in lexicon.PREPOSITIONS:
            return False  # "Her father is a baker from Port Ellen."
        if shape == "occupation":
            return "respectively" in sentence.words
        if shape == "phrase" and not items[0].known and following in lexicon.listed("person_nouns"):
            return False  # "an American writer"
        if shape == "phrase" and not first:
            return False
        if shape == "phrase" and opening and not items[0].known:
            before = [w for w in sentence.words[:start] if not (w in _PADDING or morphology.is_praise(w))][-2:]
            if not lexicon.CLAUSE_BREAKS.isdisjoint(sentence.words[:start]):
                return False
            if before[-1:] in (["of"], ["to"]):
                return before[0] in _BEFORE_OF_OR_TO and following not in lexicon.PREPOSITIONS
            return bool(before) and before[-1] in _BEFORE_A_PHRASE and following not in lexicon.PREPOSITIONS
        # A name with a head word speaks for itself in any sentence of the answer.
        return items[0].known and shape != "topic" and (opening or bool(self.plan.relation.cues.heads))

    def _asks_directly(self) -> bool:
        """As "Which prize..." does, and "Which book won the prize?" does not."""
        words = self.scene.question[-1].words
        return words[0] == "where" or not self.plan.triggers.isdisjoint(words[:3])

    def _owner(self, sentence: Sentence, start: int, end: int, match: Match, basis: Basis) -> Owner:
        plan, scene, words = self.plan, self.scene, sentence.words
        relatives = plan.relation.cues.relative
        if not plan.subject_forms:
            return Owner(scene.title(sentence, start, end))
        if plan.shape == "title" and credited_to_another(sentence, end):
            return NOBODY
        if plan.shape == "person" and not relatives and basis in ("answer", "unread"):
            return Owner(scene.asked_about(self._fits).subject)
        for at in range(end, match.end):
            if words[at] == SUBJECT and self._fits(sentence.subjects[at]):
                return Owner(sentence.subjects[at])
        if plan.shape == "occupation" or relatives:
            following = next((word for word in words[end : match.end] if word in relatives), None)
            if not following and sentence.word(end) in lexicon.MALE_RELATIVES | lexicon.FEMALE_RELATIVES:
                following = words[end]
            if following:
                return Owner(scene.asked_about(self._fits).subject, following)
        actors = _ACTORS if plan.shape == "occupation" or relatives else {SUBJECT, "he", "she"}
        inside = [at for at in range(match.start, start) if words[at] in actors and sentence.word(at + 1) != "'s"]
        inside = inside or [at for at in range(match.start, start) if words[at] in actors]
        return scene.owner(sentence, inside[-1] + 1 if inside else match.start, self._fits)

    def _accepts(self, owner: Owner, sentence: Sentence, item: Phrase, asked: bool) -> bool:
        relatives = self.plan.relation.cues.relative
        if owner.subject is None:
            return False
        if not relatives:
            # A work that is named beside a relative is still the subject's, unless the relative made it.
            return owner.relative is None or (self.plan.shape == "title" and not _made_by_relative(sentence, item))
        if owner.by_pronoun and not (asked or self.scene.asks_only_of_relative):
            return False
        if owner.relative in relatives:
            return True
        return owner.relative == "parents" and self._is_parents_share(sentence, item)

    def _is_parents_share(self, sentence: Sentence, item: Phrase) -> bool:
        """ "Both were pilots" holds for each; "a pilot and a nurse respectively" goes by the question's order."""
        relatives = self.plan.relation.cues.relative
        if self.plan.shape != "occupation" or {"father", "mother"}.isdisjoint(relatives):
            return False
        items = next(items for items in gather_lists(sentence, self._candidates(sentence)) if item in items)
        if len(items) == 1:
            return not item.value.endswith(sentence.words[item.end - 1]) or item.value == "unemployed"
        order = [word for word in self.scene.asked_relatives if word != "parents"]
        return len(items) == len(order) and "respectively" in sentence.words and order[items.index(item)] in relatives


def _singly(sentence: Sentence, candidates: list[Phrase], plan: Plan) -> list[list[Phrase]]:
    """Each on its own, but for "was a teacher and a farmer": both are claimed, and so neither is asked about."""
    groups: list[list[Phrase]] = []
    for item in candidates:
        link = sentence.words[groups[-1][-1].end : item.start] if groups else []
        joined = link in (["and"], ["and", "a"], ["and", "an"], ["turned"]) and sentence.word(item.end) in (".", "")
        if joined and plan.shape == "occupation" and item.known and "parents" not in sentence.words:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _is_never(value: str, plan: Plan) -> bool:
    if plan.relation.cues.heads and value.endswith(tuple(plan.never)):
        return True
    return value in plan.never or value in lexicon.NON_ANSWERS


def _made_by_relative(sentence: Sentence, item: Phrase) -> bool:
    near = sentence.words[max(0, item.start - 5) : item.start]
    makes = ("'s", "wrote", "published", "authored", "penned")
    return any(word in lexicon.ASSOCIATES and after in makes for word, after in pairwise(near)) and "in" not in near
