"""What a reply does with the things that it names: asserts them, denies them, or strings them together."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import ASIDE, COLON, COMMA, LINE, SEMICOLON, Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.search import Search
from raquel2_assets.evaluation.marking.words import (
    ARTICLES,
    AUXILIARIES,
    COMMON,
    GRAMMAR,
    NEGATIONS,
    TOPICS,
    UNTRUE,
    cue,
    is_year,
)

_CLAUSE_OPENERS = cue("clause_openers")
_CONJUNCTIONS = cue("conjunctions")
_LINKS = cue("conjunctions", "articles", "hedges", "series_fillers", "units")
_PREPOSITIONS = cue("prepositions")
_PRONOUNS = cue("pronouns")
_SINGULAR_VERBS = cue("singular_verbs")
_EXCLUSIONS = cue("exclusions")
_NOT_DENIED = cue("not_denied")
_DOUBTS = cue("doubts")
_ALTERNATIVES = cue("alternatives")
_DENIAL_HINTS = NEGATIONS | _DOUBTS | _EXCLUSIONS | UNTRUE | {"rather", "instead", "but", "than"}
_KIN = frozenset(word for word, (topics, _) in TOPICS.items() if topics == "kin")
_MAX_CLAUSE_WORDS = 40
_MAX_LINK_WORDS = 5


@dataclass(slots=True)
class Series:
    """Mentions with only commas, line breaks, "and" or "or" between them. A lone mention is a series of one."""

    items: list[Mention]
    conjunctions: set[str] = field(default_factory=set)


class Reading:
    def __init__(self, passage: Passage, search: Search) -> None:
        self.passage, self.search, self.question = passage, search, search.question
        self.words, self.breaks = passage.words, passage.breaks
        self.mentions = search.find(passage)
        self.sought = [mention for mention in self.mentions if mention.role is Role.SOUGHT]
        self._starts = [mention.start for mention in self.mentions]
        self._series: dict[int, Series] | None = None

    def mention_at(self, at: int) -> Mention | None:
        place = bisect_right(self._starts, at) - 1
        return self.mentions[place] if place >= 0 and at < self.mentions[place].end else None

    def is_prose(self, at: int) -> bool:
        """Whether the word is in no name, where "Not" or "First" would mean nothing."""
        mention = self.mention_at(at)
        return mention is None or mention.role is Role.WORDS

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
        start, end = mention.start, mention.end
        first, last = start - 2 * _MAX_CLAUSE_WORDS, end + 2 * _MAX_CLAUSE_WORDS
        while start > first and self.breaks[start] < LINE:
            start -= 1
        while end < last and self.breaks[end] < LINE:
            end += 1
        return range(start, end)

    def quote_sentence(self, mention: Mention) -> str:
        sentence = self.sentence(mention)
        return self.passage.quote(sentence.start, sentence.stop)

    def span(self, mention: Mention) -> tuple[int, int]:
        """Of the mention's series, where "and" or "or" shows that what is said of one item holds for all."""
        series = self.series(mention)
        return (series.items[0].start, series.items[-1].end) if series.conjunctions else (mention.start, mention.end)

    def series(self, mention: Mention) -> Series:
        if self._series is None:
            self._series = self._all_series()
        return self._series.get(mention.start) or Series([mention])

    def _all_series(self) -> dict[int, Series]:
        wants_years = any(value.is_year or value.is_date for value in self.search.values)
        found: dict[int, Series] = {}
        series: Series | None = None
        for mention in self.mentions:
            is_date = mention.role is Role.NUMBER and is_year(self.words[mention.start])
            if mention.role is Role.GIVEN or (is_date and not wants_years):
                continue
            if series and self._is_modified(series.items[-1], mention):
                last = series.items[-1]
                series.items[-1] = replace(
                    last if mention.role is Role.WORDS else mention, start=last.start, end=mention.end
                )
            elif series and (link := self._link(series, mention)) is not None:
                series.items.append(mention)
                series.conjunctions |= link
            else:
                series = Series([mention])
            found[mention.start] = series
        return found

    def _is_modified(self, last: Mention, mention: Mention) -> bool:
        """Whether the two are one item, as in "personal loss" or "crime novels"."""
        is_adjacent = last.end == mention.start and not self.breaks[last.end]
        return is_adjacent and Role.WORDS in (last.role, mention.role)

    def _link(self, series: Series, mention: Mention) -> set[str] | None:
        """The conjunctions that join the mention to the series; None where it is no item of it."""
        last = series.items[-1]
        between = self.words[last.end : mention.start]
        if len(between) > _MAX_LINK_WORDS or not all(word in _LINKS or is_year(word) for word in between):
            return None
        link = set(_CONJUNCTIONS.intersection(between))
        if "well" in between and "as" in between:
            link.add("and")
        if self.passage.gaps[mention.start].strip() == "/" or (between and between[-1] in _ALTERNATIVES and not link):
            link.add("or")
        strength = max(self.breaks[last.end : mention.start + 1])
        if "or" in link:
            return link
        if not AUXILIARIES.isdisjoint(between) or (not link and strength < COMMA):
            return None
        if strength >= LINE and not self._are_lines(series.items[0], last, mention):
            return None
        if (
            last.role is Role.WORDS
            and not link
            and self.words[self.clause(last.start, last.end).start] in _PREPOSITIONS
        ):
            return None  # "In her books, exile recurs".
        if not link and (series.conjunctions or "in" in between or "by" in between):
            return None
        if mention.index >= 0 and any(item.index == mention.index for item in series.items[-8:]):
            return None
        following = self.passage.after(mention.end)
        is_described = not link and between in (["a"], ["an"]) and self.passage.is_capital(last.start)
        if is_described and following and following not in GRAMMAR:
            return None  # "Ana Ruiz, a Peruvian novelist".
        if following in AUXILIARIES and len(series.items) == 1:  # The subject of a new clause.
            is_object = bool(self.passage.before(last.start)) and self.passage.before(last.start) != "the"
            if strength >= COMMA or (following in _SINGULAR_VERBS and is_object):
                return None
        if mention.role is Role.WORDS and following and self.words[mention.start].endswith(("ing", "ed", "ly")):
            return None if following not in _CONJUNCTIONS else link
        return link

    def _are_lines(self, first: Mention, last: Mention, mention: Mention) -> bool:
        """Whether they stand on lines of their own, as the items of a list do."""
        opening = first.start - (self.passage.before(first.start) in ARTICLES)
        is_broken = any("\n" in gap or "•" in gap for gap in self.passage.gaps[last.end : mention.start + 1])
        return is_broken and self.breaks[opening] >= COLON and self.breaks[mention.end] >= COLON

    def is_denied(self, mention: Mention) -> bool:
        if _DENIAL_HINTS.isdisjoint(self.words[max(mention.start - 60, 0) : mention.end + 60]):
            return False
        start, end = self.span(mention)
        clause = self.clause(start, end)
        if self.passage.before(start) == "but" and self.words[start - 2] in ("all", "everyone", "anything", "anywhere"):
            return True
        if "?" in self.passage.gaps[end] and self.words[end : end + 1] == ["no"] and self.breaks[end + 1]:
            return True  # "Lima? No, Oslo."
        before = self.negations(range(clause.start, start)) + self._is_denied_before_aside(clause.start)
        return (before + self._is_denied_after(end, clause.stop)) % 2 == 1

    def _is_denied_before_aside(self, start: int) -> bool:
        """As in "She was not, as some claim, born in Lima"."""
        if self.breaks[start] not in (ASIDE, COMMA) or self.words[start] in _PRONOUNS:
            return False
        aside = self.clause(start - 1, start).start
        return self.breaks[aside] in (ASIDE, COMMA) and self.words[aside - 1] == "not"

    def negations(self, span: range) -> int:
        count = 0
        for at in span:
            word = self.words[at]
            if self.breaks[at] == COLON:
                count = 0
            if word not in _DENIAL_HINTS or not self.is_prose(at):
                continue
            following = self.words[at + 1 : min(at + 5, span.stop)]
            if word in NEGATIONS:
                is_idiom = (
                    self._is_from_question(at)
                    or not _NOT_DENIED.isdisjoint(following[:3])
                    or (word == "no" and not following and at == 0)
                )
                count += not is_idiom and not (word == "nor" and count)
            elif word in _DOUBTS:
                count += self.passage.before(at) not in ("no", "not", "without", "little", "a")
            elif word in UNTRUE:
                count += "that" in following
            elif word in _EXCLUSIONS:
                if word == "whether" or len(following) <= 2:
                    return 1
            elif (word, *following[:1]) in (("rather", "than"), ("instead", "of")):
                return 1
            elif word == "than" and self.passage.before(at) == "other":
                return int(self.passage.before(at - 1) != "none")
        return count

    def _is_from_question(self, at: int) -> bool:
        """ "How long must there be no rain?" is answered with "There must be no rain for a week"."""
        word = self.words[at]
        if self.search.is_in_question or word not in self.question.prose_words:
            return False
        return bool(self.question.passage.find((word, self.passage.after(at + 1))))

    def _is_denied_after(self, end: int, stop: int) -> bool:
        """ "Lima is not her birthplace", "Lima is wrong", "Lima: no"."""
        at = end
        while at < stop and self.words[at] in AUXILIARIES:
            at += 1
        if at == stop or not self.is_prose(at):
            return False
        if self.words[at] in UNTRUE:
            return True
        return (
            self.words[at] in NEGATIONS
            and not self._is_from_question(at)
            and _NOT_DENIED.isdisjoint(self.words[at + 1 : at + 2])
        )

    def is_off_topic(self, mention: Mention, question: Question | None = None) -> bool:
        """Whether it is given as the mother's, say, where the father's was asked for."""
        question = question or self.question
        if not question.topics:
            return False
        start, end = self.span(mention)
        clause = self.clause(start, end)
        places = [*range(start - 1, clause.start - 1, -1), *range(end, clause.stop)]
        if self.breaks[clause.start] == COMMA and self.words[clause.start] in AUXILIARIES:  # After an aside.
            opening = self.sentence(mention).start
            places += self.clause(opening, opening + 1)
        elif clause.start > 1 and self.words[clause.start - 1] in ("and", "who"):  # "Born and lives in".
            places.append(clause.start - 2)
        if self._is_of_relative(range(clause.start, start), question):
            return True
        topical = [self.words[at] for at in places if self.words[at] in TOPICS and self.is_prose(at)]
        others = {TOPICS[word][0] for word in topical if question.is_other_topic(word)}
        return bool(others - {TOPICS[word][0] for word in topical if TOPICS[word] in question.topics})

    def _is_of_relative(self, lead: range, question: Question) -> bool:
        """As in "Her mother was born in Lima", where the question names no relative."""
        kin = [at for at in lead if self.words[at] in _KIN and self.passage.after(at + 1) in AUXILIARIES]
        return bool(kin) and _KIN.isdisjoint(question.words) and self.passage.before(kin[0]) in ("her", "his", "their")

    def is_asserted(self, mention: Mention, question: Question | None = None) -> bool:
        return not self.is_denied(mention) and not self.is_off_topic(mention, question)

    def is_bare(self, mention: Mention) -> bool:
        """Whether its sentence says nothing else."""
        sentence = self.sentence(mention)
        others = [*self.words[sentence.start : mention.start], *self.words[mention.end : sentence.stop]]
        if mention.start == sentence.start and self.passage.after(mention.end) and mention.role is Role.NAME:
            return False  # "Great question!"
        return all(word in COMMON and word not in TOPICS for word in others)

    def cues(self, mention: Mention) -> int:
        """How many words of its clause take up the question."""
        clause = self.clause(mention.start, mention.end)
        return sum(self.question.is_cue(self.words[at]) for at in clause if not mention.start <= at < mention.end)

    def are_apart(self, first: Mention, second: Mention) -> bool:
        """Whether more than a comma parts their clauses."""
        if second.start - first.end > _MAX_CLAUSE_WORDS or max(self.breaks[first.end : second.start + 1]) >= SEMICOLON:
            return True
        return not _CLAUSE_OPENERS.isdisjoint(self.words[first.end : second.start])
