"""What the wording of a question tells about its answer."""

from functools import cached_property, lru_cache

from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.words import GRAMMAR, SCALES, TOPICS, UNITS, cue

_OPENERS = GRAMMAR | cue("framing")
_PEOPLE = cue("people")


class Question:
    def __init__(self, text: str) -> None:
        self.passage = passage = Passage(text)
        self.words = frozenset(passage.words)
        titled = {at for start, end in passage.titles().items() for at in range(start, end)}
        # The places of the words that are in no name or title.
        self.prose = [
            at
            for at, written in enumerate(passage.written)
            if at not in titled and (not written[0].isupper() or passage.breaks[at] or not passage.has_case)
            if not (written[0].isupper() and passage.has_case and passage.words[at] not in _OPENERS)
        ]
        self.prose_words = frozenset(passage.words[at] for at in self.prose)
        self.topics = frozenset(TOPICS[word] for word in self.prose_words & TOPICS.keys())
        self.asks_for_people = not _PEOPLE.isdisjoint(self.prose_words)

    def is_cue(self, word: str) -> bool:
        """Whether a clause with this word speaks of what was asked."""
        return TOPICS.get(word) in self.topics or (word in self.prose_words and word not in GRAMMAR) or word == "answer"

    def is_other_topic(self, word: str) -> bool:
        topic = TOPICS.get(word)
        return topic is not None and topic not in self.topics and any(topic[0] == own[0] for own in self.topics)

    @cached_property
    def sentences(self) -> list[list[str]]:
        return [self.passage.words[span.start : span.stop] for span in self.passage.sentences()]

    @cached_property
    def comparison(self) -> int | None:
        """The place of the word that says which end of a scale is wanted."""
        places = [at for at in self.prose if self.passage.words[at] in SCALES]
        return next((at for at in reversed(places) if self.passage.words[at : at + 3] != ["more", "than", "1"]), None)

    @cached_property
    def unit(self) -> str | None:
        """The "years" of "how many years" or "in years"."""
        words = self.passage.words
        return next((words[at] for at in self.prose if words[at] in UNITS and words[at - 1] in ("many", "in")), None)


@lru_cache(maxsize=2_000)
def read_question(text: str) -> Question:
    return Question(text)
