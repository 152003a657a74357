"""What a reply does with the things that it names: asserts them, denies them, or strings them together."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

from raquel2_assets.evaluation.marking import words as lists
from raquel2_assets.evaluation.marking.doc import ASIDE, COLON, COMMA, LINE, SEMICOLON, Doc
from raquel2_assets.evaluation.marking.matcher import Matcher, Mention, Role
from raquel2_assets.evaluation.marking.question import ParsedQuestion
from raquel2_assets.evaluation.marking.words import ARTICLES, AUXILIARIES, COMMON, NEGATIONS, TOPICS, UNTRUE, cue

_CLAUSE_OPENERS, _CONJUNCTIONS, _ALTERNATIVES = cue("clause_openers"), cue("conjunctions"), cue("alternatives")
_LINKS = cue("conjunctions", "hedges", "series_fillers") | ARTICLES | lists.UNITS
_SINGULAR_VERBS = cue("singular_verbs")
_EXCLUSIONS, _NOT_DENIED, _DOUBTS = cue("exclusions"), cue("not_denied"), cue("doubts")
_DENIAL_HINTS = NEGATIONS | _DOUBTS | _EXCLUSIONS | UNTRUE | {"of", "but", "than"}
_DENIAL_GATE = _DENIAL_HINTS - {"of"} | {"instead"}
_ENDS_ITEM = lists.GRAMMAR | {""}
_MAX_CLAUSE_WORDS, _MAX_LINK_WORDS, _MAX_NEGATION_REACH = 40, 5, 12


@dataclass(slots=True)
class Series:
    """Mentions with only commas, line breaks, "and" or "or" between them. A lone mention is a series of one."""

    items: list[Mention]
    conjunctions: set[str] = field(default_factory=set)


class ParsedReply:
    def __init__(self, doc: Doc, matcher: Matcher) -> None:
        self.doc, self.matcher, self.question = doc, matcher, matcher.question
        self.words, self.breaks = doc.words, doc.breaks
        self.mentions = matcher.find(doc)
        self.targets = [mention for mention in self.mentions if mention.role is Role.TARGET]
        self._starts = [mention.start for mention in self.mentions]
        self._series: dict[int, Series] | None = None

    def is_prose(self, at: int) -> bool:
        """Whether the word is in no name, where "Not" or "First" would mean nothing."""
        place = bisect_right(self._starts, at) - 1
        return place < 0 or at >= self.mentions[place].end or self.mentions[place].role is Role.WORDS

    def within(self, span: range) -> list[Mention]:
        return self.mentions[bisect_right(self._starts, span.start - 1) : bisect_right(self._starts, span.stop - 1)]

    def clause(self, start: int, end: int) -> range:
        words, breaks = self.words, self.breaks
        first, last = max(start - _MAX_CLAUSE_WORDS, 0), min(end + _MAX_CLAUSE_WORDS, len(words))
        while start > first and breaks[start] < ASIDE and words[start - 1] not in _CLAUSE_OPENERS:
            start -= 1
        while end < last and breaks[end] < ASIDE and words[end] not in _CLAUSE_OPENERS:
            end += 1
        return range(start, end)

    def sentence(self, mention: Mention) -> range:
        return self.doc.sentence(mention.start, mention.end)

    def span(self, mention: Mention) -> tuple[int, int]:
        """Of the mention's series, where "and" or "or" shows that what is said of one item holds for all."""
        series = self.series(mention)
        return (series.items[0].start, series.items[-1].end) if series.conjunctions else (mention.start, mention.end)

    def series(self, mention: Mention) -> Series:
        if self._series is None:
            self._series = self._all_series()
        return self._series.get(mention.start) or Series([mention])

    def _all_series(self) -> dict[int, Series]:
        wants_years = any(value.is_year or value.is_date for value in self.matcher.values)
        found: dict[int, Series] = {}
        series: Series | None = None
        for mention in self.mentions:
            is_date = mention.role is Role.NUMBER and lists.is_year(self.words[mention.start])
            if mention.role is Role.GIVEN or (is_date and not wants_years):
                continue
            last = series.items[-1] if series else mention
            is_adjacent = last.end == mention.start and not self.breaks[last.end]
            if series and is_adjacent and Role.WORDS in (last.role, mention.role):  # One item: "crime novels".
                head = last if mention.role is Role.WORDS else mention
                series.items[-1] = replace(head, start=last.start, end=mention.end)
            elif series and (link := self._link(series, mention)) is not None:
                series.items.append(mention)
                series.conjunctions |= link
            else:
                series = Series([mention])
            found[mention.start] = series
        return found

    def _link(self, series: Series, mention: Mention) -> set[str] | None:
        """The conjunctions that join the mention to the series; None where it is no item of it."""
        doc, last = self.doc, series.items[-1]
        between = self.words[last.end : mention.start]
        if len(between) > _MAX_LINK_WORDS or not all(word in _LINKS or lists.is_year(word) for word in between):
            return None
        link = set(_CONJUNCTIONS.intersection(between)) | ({"and"} if "well" in between else set())
        if "or" in link or doc.gaps[mention.start].strip() == "/" or (not link and _ALTERNATIVES & set(between[-1:])):
            return link | {"or"}
        strength, following = max(self.breaks[last.end : mention.start + 1]), doc.after(mention.end)
        if not AUXILIARIES.isdisjoint(between) or (strength >= LINE and not self._are_lines(series, mention)):
            return None
        if mention.index >= 0 and any(item.index == mention.index for item in series.items[-8:]):
            return None
        if following in AUXILIARIES and len(series.items) == 1:  # The subject of a new clause.
            is_object = doc.before(last.start) not in ("", "the")
            if strength >= COMMA or (following in _SINGULAR_VERBS and is_object):
                return None
        is_participle = mention.role is Role.WORDS and self.words[mention.start].endswith(("ing", "ed", "ly"))
        if is_participle and following and following not in _CONJUNCTIONS:
            return None
        # "In her books, exile recurs"; "Ana Ruiz, a Peruvian novelist".
        opening = self.words[self.clause(last.start, last.end).start]
        is_preface = last.role is Role.WORDS and opening in lists.PREPOSITIONS
        is_described = between in (["a"], ["an"]) and doc.is_capital(last.start) and following not in _ENDS_ITEM
        is_apart = strength < COMMA or series.conjunctions or "in" in between or "by" in between
        return None if not link and (is_apart or is_preface or is_described) else link

    def _are_lines(self, series: Series, mention: Mention) -> bool:
        """Whether they stand on lines of their own, as the items of a list do."""
        first, last = series.items[0], series.items[-1]
        opening = first.start - (self.doc.before(first.start) in ARTICLES)
        is_broken = any("\n" in gap or "•" in gap for gap in self.doc.gaps[last.end : mention.start + 1])
        return is_broken and self.breaks[opening] >= COLON and self.breaks[mention.end] >= COLON

    def is_denied(self, mention: Mention) -> bool:
        if _DENIAL_GATE.isdisjoint(self.words[max(mention.start - 60, 0) : mention.end + 60]):
            return False
        start, end = self.span(mention)
        clause = self.clause(start, end)
        if self.doc.before(start) == "but" and self.words[start - 2] in ("all", "everyone", "anything", "anywhere"):
            return True
        if "?" in self.doc.gaps[end] and self.words[end : end + 1] == ["no"] and self.breaks[end + 1]:
            return True  # "Lima? No, Oslo."
        if self.breaks[clause.start] in (ASIDE, COMMA) and self.words[clause.start] not in lists.PRONOUNS:
            aside = self.clause(clause.start - 1, clause.start).start
            if self.breaks[aside] in (ASIDE, COMMA) and self.words[aside - 1] == "not":
                return True  # "She was not, as some claim, born in Lima."
        before = self.negations(range(max(clause.start, start - _MAX_NEGATION_REACH), start))
        return (before + self._is_denied_after(end, clause.stop)) % 2 == 1

    def negations(self, span: range) -> int:
        count = 0
        for at in span:
            word, count = self.words[at], 0 if self.breaks[at] == COLON else count
            if word not in _DENIAL_HINTS or not self.is_prose(at):
                continue
            before, following = self.doc.before(at), self.words[at + 1 : min(at + 5, span.stop)]
            if word in NEGATIONS:
                is_idiom = not _NOT_DENIED.isdisjoint(following[:3]) or (word == "no" and not following and at == 0)
                count += not is_idiom and not self._describes(at, span.stop) and not (word == "nor" and count)
            elif word in _DOUBTS or (word in UNTRUE and "that" in following):
                count += word in UNTRUE or before not in ("no", "not", "without", "little", "a")
            elif word == "whether" or (word in _EXCLUSIONS and len(following) <= 2 and word not in self.question.words):
                return 1
            elif (before, word) in (("rather", "than"), ("instead", "of"), ("other", "than")):
                return int(self.doc.before(at - 1) != "none")
        return count

    def _describes(self, at: int, stop: int) -> bool:
        """Whether a negation is part of what was asked for: "The planet that has no moon is Venus"."""
        if self.question.is_negative and not self.matcher.is_in_question:
            return not ARTICLES.issuperset(self.words[at + 1 : stop])
        is_relative = not {"that", "which", "who", "with"}.isdisjoint(self.words[max(at - 3, 0) : at])
        return is_relative and not {"is", "was", "are", "were"}.isdisjoint(self.words[max(stop - 2, at) : stop])

    def _is_denied_after(self, end: int, stop: int) -> bool:
        """ "Lima is not her birthplace", "Lima is wrong", "Lima: no"; but not "Lima has no port"."""
        at = next((at for at in range(end, stop) if self.words[at] not in AUXILIARIES), stop)
        if at == stop or not self.is_prose(at) or (self.words[at] not in NEGATIONS and self.words[at] not in UNTRUE):
            return False
        rest = self.words[at + 1 : stop]
        is_on_question = not self.question.is_negative and all(w in COMMON or w in self.question.words for w in rest)
        return _NOT_DENIED.isdisjoint(rest[:1]) and (self.matcher.is_in_question or not rest or is_on_question)

    def topics(self, mention: Mention) -> set[tuple[str, int]]:
        """What its clause speaks of: birth, say, or a father."""
        clause = self.clause(*self.span(mention))
        is_joined = clause.start > 1 and self.words[clause.start - 1] in ("and", "who")  # "Born and lives in".
        places = [*clause, clause.start - 2] if is_joined else clause
        return {TOPICS[self.words[at]] for at in places if self.words[at] in TOPICS and self.is_prose(at)}

    def is_off_topic(self, mention: Mention, question: ParsedQuestion | None = None) -> bool:
        """Whether it is given as the mother's, say, where the father's was asked for."""
        asked = (question or self.question).topics
        said = self.topics(mention) if asked else set()
        return bool({name for name, _ in said} & {name for name, _ in asked} - {name for name, _ in said & asked})

    def is_asserted(self, mention: Mention) -> bool:
        return not self.is_denied(mention) and not self.is_off_topic(mention)

    def is_bare(self, mention: Mention) -> bool:
        """Whether its sentence says nothing else."""
        sentence = self.sentence(mention)
        others = [*self.words[sentence.start : mention.start], *self.words[mention.end : sentence.stop]]
        if mention.start == sentence.start and self.doc.after(mention.end) and mention.role is Role.NAME:
            return False  # "Great question!"
        return all(word in COMMON and word not in TOPICS for word in others)

    def cues(self, mention: Mention) -> int:
        """How many words of its clause take up the question."""
        clause = self.clause(mention.start, mention.end)
        return sum(self.question.is_cue(self.words[at]) for at in clause if not mention.start <= at < mention.end)

    def are_apart(self, first: Mention, second: Mention) -> bool:
        """Whether more than a comma separates their clauses."""
        if second.start - first.end > _MAX_CLAUSE_WORDS or max(self.breaks[first.end : second.start + 1]) >= SEMICOLON:
            return True
        return not _CLAUSE_OPENERS.isdisjoint(self.words[first.end : second.start])
