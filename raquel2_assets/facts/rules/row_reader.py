"""One row, read for one relation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from raquel2_assets.facts.claims import Span
from raquel2_assets.facts.rules import grammar, name_shapes
from raquel2_assets.facts.rules.candidates import Candidate, gather_lists
from raquel2_assets.facts.rules.owners import NOBODY, Owner, Scene, credited_to_another
from raquel2_assets.facts.rules.patterns import Match, match_around
from raquel2_assets.facts.rules.plans import Plan
from raquel2_assets.facts.rules.sentences import SUBJECT, Sentence
from raquel2_assets.facts.rules.stance import asks_whether, confirms, rejects_question, stance_at
from raquel2_assets.facts.rules.subjects import Form

Basis = Literal["pattern", "answer", "bare", "hint", "hedged", "unread", "refused"]
"""Why a value is taken, or why not: the last three give no fact."""

_BEFORE_SHORT_ANSWER = (
    grammar.ARTICLES | grammar.PREPOSITIONS | {"yes", ",", "it", "is", "was", "they", "are", "were", "both"}
)


class Finding(NamedTuple):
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

    def read(self) -> list[Finding]:
        scene, plan = self.scene, self.plan
        asked = any(plan.asked.found_in(sentence, self.present[id(sentence)]) for sentence in scene.question)
        found = [finding for sentence in scene.answer for finding in self._read(sentence, asked)]
        single = plan.relation.values in ("one", "usually one")
        if single and any(finding.basis == "pattern" for finding in found):
            found = [finding for finding in found if finding.basis != "answer"]
        answered = {(finding.subject, finding.value) for finding in found if finding.basis in ("pattern", "answer")}
        for sentence in scene.question:
            for finding in self._read(sentence, asked=False):
                # An answer with another value corrects the question.
                corrected = single and answered and (finding.subject, finding.value) not in answered
                if not corrected and self._is_granted(sentence, finding):
                    found.append(finding)
        return found

    def _is_granted(self, question: Sentence, finding: Finding) -> bool:
        if finding.basis == "refused":
            return True
        if finding.basis in ("hedged", "unread") or rejects_question(self.scene.answer):
            return False
        return not asks_whether(question) or confirms(self.scene.answer)

    def _fits(self, subject: str) -> bool:
        return self.forms[subject] in self.plan.subject_forms

    def _read(self, sentence: Sentence, asked: bool) -> Iterator[Finding]:
        plan, present = self.plan, self.present[id(sentence)]
        patterns, hints = plan.patterns.possible(present), plan.hints.possible(present)
        if not (patterns or hints or asked):
            return
        candidates = self._candidates(sentence)
        if not candidates:
            return
        unless = plan.unless.possible(present)
        is_single = plan.relation.values == "one"
        taken: set[Owner] = set()
        for items in [[item] for item in candidates] if is_single else gather_lists(sentence, candidates):
            start, end, known = items[0].start, items[-1].end, any(item.known for item in items)
            basis: Basis
            if unless and match_around(unless, sentence, start, end, known):
                match, basis = None, "refused"
            elif match := match_around(patterns, sentence, start, end, known):
                basis = "bare" if match.bare else "pattern"
            elif asked and self._answers(sentence, items):
                basis = "answer"
            elif match := match_around(hints, sentence, start, end, known):
                basis = "hint"
            elif known and plan.relation.values == "many" and (taken or plan.relation.cues.heads):
                basis = "unread"
            else:
                continue
            match = match or Match(start, end, bare=True)
            stance = stance_at(sentence, start, end)
            owner = self._owner(sentence, start, end, match)
            if stance == "denied" or not self._accepts(owner, sentence, items[0], asked):
                basis = "refused"
            elif stance == "hedged" and basis != "refused":
                basis = "hedged"
            elif basis != "refused":
                # "Born in Lima to a baker in Oslo" states one birthplace.
                if is_single and owner in taken:
                    continue
                taken.add(owner)
            for item in items:
                if item.value and item.value != owner.subject and (item.known or basis not in ("bare", "unread")):
                    span = sentence.span(item.value_start, item.value_end)
                    yield Finding(owner.subject, plan.name, item.value, span, basis)

    def _candidates(self, sentence: Sentence) -> list[Candidate]:
        plan = self.plan
        found = list(plan.find(sentence))
        if plan.value_forms or plan.shape == "person":
            wanted = plan.value_forms or {"person", "given"}
            named = [item for item in name_shapes.subjects(sentence) if self.forms[item.value] in wanted]
            found = sorted(found + [item for item in named if plan.value_forms or item.value != self.scene.topic])
        return found

    def _answers(self, sentence: Sentence, items: list[Candidate]) -> bool:
        """Whether these are what the question asked for, though no pattern says so."""
        if sentence is self.scene.answer[0] and _BEFORE_SHORT_ANSWER.issuperset(sentence.words[: items[0].start]):
            following = sentence.word(items[-1].end)
            if following in ("", ".", "!") or (following in (",", "(") and self.plan.shape not in ("phrase", "topic")):
                return True
        if self.plan.shape == "occupation":
            return "respectively" in sentence.words
        return items[0].known and self.plan.shape != "topic" and sentence is self.scene.answer[0]

    def _owner(self, sentence: Sentence, start: int, end: int, match: Match) -> Owner:
        plan, scene, words = self.plan, self.scene, sentence.words
        if not plan.subject_forms:
            return Owner(scene.title(sentence, start, end))
        if plan.shape == "title" and credited_to_another(sentence, end):
            return NOBODY
        for at in range(end, match.end):
            if words[at] == SUBJECT and self._fits(sentence.subjects[at]):
                return Owner(sentence.subjects[at])
        relatives = plan.relation.cues.relative
        if plan.shape == "occupation" or relatives:
            following = next((word for word in words[end : match.end] if word in relatives), None)
            if not following and sentence.word(end) in grammar.MALE_RELATIVES | grammar.FEMALE_RELATIVES:
                following = words[end]
            if following:
                return Owner(scene.asked_about(self._fits).subject, following)
            return scene.owner(sentence, start, self._fits)
        inside = [at for at in range(match.start, start) if words[at] == SUBJECT or words[at] in ("he", "she")]
        return scene.owner(sentence, inside[-1] + 1 if inside else match.start, self._fits)

    def _accepts(self, owner: Owner, sentence: Sentence, item: Candidate, asked: bool) -> bool:
        relatives = self.plan.relation.cues.relative
        if owner.subject is None:
            return False
        if not relatives:
            # A work that is named beside a relative is still the subject's, unless the relative made it.
            return owner.relative is None or (self.plan.shape == "title" and not _made_by_relative(sentence, item))
        if owner.by_pronoun and not asked:
            return False
        if owner.relative in relatives:
            return True
        return owner.relative == "parents" and self._is_parents_share(sentence, item)

    def _is_parents_share(self, sentence: Sentence, item: Candidate) -> bool:
        """ "Both were pilots" holds for each; "a pilot and a nurse respectively" goes by the question's order."""
        relatives = self.plan.relation.cues.relative
        if self.plan.shape != "occupation" or {"father", "mother"}.isdisjoint(relatives):
            return False
        items = next(items for items in gather_lists(sentence, self._candidates(sentence)) if item in items)
        if len(items) == 1:
            return not item.value.endswith(sentence.words[item.end - 1]) or item.value == "unemployed"
        order = [word for word in self.scene.asked_relatives() if word != "parents"]
        return len(items) == len(order) and "respectively" in sentence.words and order[items.index(item)] in relatives


def _made_by_relative(sentence: Sentence, item: Candidate) -> bool:
    near = sentence.words[max(0, item.start - 5) : item.start]
    return any(word in grammar.ASSOCIATES for word in near) and not {"in", "like", "as"} & set(near)
