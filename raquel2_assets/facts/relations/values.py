"""The new information in an answer, bare."""

import re

from raquel2_assets.english.identifiers import CONTACT
from raquel2_assets.english.lexicon import ARTICLES, listed
from raquel2_assets.english.names import find_names
from raquel2_assets.english.numbers import FREQUENCY, QUANTITY
from raquel2_assets.facts.questions.asked import Asked, Want
from raquel2_assets.facts.questions.tidying import MAX_CHARACTERS, PATTERNS, NoFactError
from raquel2_assets.facts.relations.clauses import BRIEF, Sentence, read_sentences
from raquel2_assets.facts.relations.complements import complement
from raquel2_assets.facts.relations.essays import is_arbitrary_cut
from raquel2_assets.facts.relations.typed_spans import Found, best_span, candidate_spans

MAX_VALUE_WORDS = 16

_ASIDE = re.compile(
    r", (?:which|who|where|though|although|but|so|as|according|with|from|after|since|making|including)\b"
    r"|\s[-–—]\s(?=[a-z]|I\b)|—| \((?=[^()]*\)$)"
)
_APPOSITION = re.compile(r"[,;] (?:an?|the|its?|one|in|on|at|near|just|not|[a-z]+ed)\b")
_LEADING = re.compile(
    r"(?:(?:only(?! the)|just(?! over| under)|mostly|mainly|usually|probably|definitely|currently|back|way back) )?"
    r"(?:(?:in|on|at|by|from|to|for|with|under|since|aged?) )?(?=\S)",
    re.IGNORECASE,
)
_MARKED = re.compile(r"\*\*([^*]+?)\.?\*\*|`([^`]+)`|https?://\S*[\w/]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LITERAL = ("number", "year", "time")
_STRAY_QUOTE = re.compile(r"[^'‘\"“]*[a-rt-z]['’\"”]")
_ROLES = "|".join(
    sorted(listed("person_nouns", "ranks") - {"king", "queen", "emperor", "father", "mother", "brother", "sister"})
)
_ROLE = re.compile(
    rf"(?:[A-Z][a-z]+ )?(?=[A-Z])(?i:{_ROLES}) (?=[A-Z]\S+ (?:[a-z]{{2,3}} ){{0,2}}[A-Z][^,]*$)(?!.* and )"
)
_WRAPPED = re.compile(r"[\"“‘'*`]+([^\"“”*`]+?)[.,]?[\"”’'*`]+")


def screen_answer(answer: str) -> None:
    text = answer.strip()
    if not any(letter.isalnum() for letter in text):
        raise NoFactError("the answer is empty")
    if len(text) > MAX_CHARACTERS:
        raise NoFactError("the answer is a long explanation")
    if PATTERNS["yes_or_no"].fullmatch(text):
        raise NoFactError("the answer is Yes or No")
    if PATTERNS["nothing"].fullmatch(text):
        raise NoFactError("the answer says that there is none")
    if PATTERNS["unknown"].search(text):
        raise NoFactError("the answer says that it is unknown")
    if PATTERNS["points_at_options"].search(text):
        raise NoFactError("the answer points at options that are gone")


def find_value(answer: str, subject: str, asked: Asked, want: Want) -> Found:
    """`want` may be narrower than the question's own, where other rows show what its answers are like."""
    sentences = read_sentences(answer, subject, asked)
    if not sentences:
        raise NoFactError("the answer has no value")
    marked = _marked(sentences[0], asked, want)
    if marked and want in _LITERAL:
        sentences = read_sentences(answer[: marked.end], subject, asked, marked.start) or sentences
    found = marked if marked and want not in _LITERAL else _in_sentences(sentences, asked, want)
    if found is None:
        raise NoFactError("the answer adds nothing to the question")
    found = _unwrapped(answer, found)
    if want == "person" and (role := _ROLE.match(answer, *found)):
        found = Found(role.end(), found.end)
    if want == "anything" and len(asked.concepts) <= BRIEF and not (asked.completion or asked.plural):
        found = _measure_within(answer, found) or found
    if not any(character.isalnum() for character in answer[slice(*found)]):
        raise NoFactError("the answer has no value")
    if not marked and is_arbitrary_cut(sentences, found, asked, want):
        raise NoFactError("the answer is an account that no one phrase sums up")
    if len(answer[slice(*found)].split()) > MAX_VALUE_WORDS * (1 + (asked.plural and answer.count(",", *found) > 2)):
        raise NoFactError("the answer is a long explanation")
    return found


def _in_sentences(sentences: list[Sentence], asked: Asked, want: Want) -> Found | None:
    first, *later = sentences
    # "What a lovely choice! X is ..."
    if first.verb is None and first.text.startswith("!", first.tokens[-1].end):
        sentences = [sentence for sentence in later if sentence.mentions_subject and sentence.verb] or sentences
    for sentence in sentences[:3]:
        if asked.head == "frequency" and (often := FREQUENCY.search(sentence.text, sentence.tokens[0].start)):
            return Found(*often.span())
        if typed := best_span(sentence, asked, want):
            return _in_phrase(sentence, asked, want) if sentence.verb is None else typed
        if sentence.verb is None and want in ("person", "place", "name") and len(sentence.tokens) == 1:
            break
    for sentence in sentences[:2]:
        if sentence.verb is None:
            return _in_phrase(sentence, asked, want) if sentence is sentences[0] else None
        if span := complement(sentence, asked, want):
            return Found(*span)
    return None


def _measure_within(answer: str, found: Found) -> Found | None:
    """The amount in "at least £500 to open it", where no noun in the question showed that one was wanted."""
    amounts = [amount for amount in QUANTITY.finditer(answer) if found.start < amount.end() <= found.end]
    if len(amounts) != 1 or not (amounts[0]["sign"] or amounts[0]["unit"]) or "-" in amounts[0]["value"]:
        return None
    start, end = amounts[0].span("value")
    alone = re.fullmatch(r"(?:\w+ of )?(?:about |around |roughly )?", answer[found.start : start], re.IGNORECASE)
    return Found(start, end) if alone and " and " not in answer[end : found.end] else None


def _marked(sentence: Sentence, asked: Asked, want: Want) -> Found | None:
    """The one new thing that the answer sets off, in bold, as code or as a web address."""
    start, end = sentence.tokens[0].start, sentence.tokens[-1].end
    spans = [found.span(found.lastindex or 0) for found in _MARKED.finditer(sentence.text, start, end)]
    if not spans and want == "anything" and sentence.verb is not None:
        quoted = (name for name in find_names(sentence.masked) if name.quoted and name.first in sentence.main_clause)
        spans = [(sentence.tokens[name.first].start, sentence.tokens[name.stop - 1].end) for name in quoted]
    new = [(token.start, is_new) for token, is_new in zip(sentence.tokens, sentence.is_new, strict=True)]
    spans = [(low, high) for low, high in spans if any(is_new and low <= at < high for at, is_new in new)]
    if len(spans) != 1 or asked.completion or (asked.open_ended and not CONTACT.fullmatch(sentence.text, *spans[0])):
        return None
    return Found(*spans[0])


def _unwrapped(answer: str, found: Found) -> Found:
    start, end = found
    if wrapped := _WRAPPED.fullmatch(answer, start, end):
        return Found(*wrapped.span(1))
    if _STRAY_QUOTE.fullmatch(answer, start, end):
        return Found(start, end - 1)
    return Found(
        start, end + (answer.count("(", start, end) > answer.count(")", start, end) and answer[end:][:1] == ")")
    )


def _in_phrase(sentence: Sentence, asked: Asked, want: Want) -> Found:
    text, tokens = sentence.text, sentence.tokens
    start, end = tokens[0].start, tokens[-1].end
    if asked.completion:
        return Found(start, end)
    if sentence.mentions_subject and (span := complement(sentence, asked, want)):
        start, end = span
    if (aside := _ASIDE.search(text, start, end)) and not asked.open_ended and not CONTACT.search(text, start, end):
        end = aside.start()
    brief = len(asked.concepts) <= BRIEF and not (asked.plural or asked.open_ended)
    if brief and (aside := _APPOSITION.search(text, start, end)) and " and " not in text[aside.start() : end]:
        end = aside.start()
    if want in ("number", "year", "time", "identifier"):
        inside = list(candidate_spans(sentence, asked, want))
        whole = inside and not re.search(r"\b(?:and|or|not)\b|[×*^=]", text[inside[0].end : end])
        if whole and (len(inside) == 1 or inside[0].end == end):
            return inside[0]
        if whole and len(tokens) > 6 and brief:
            return best_span(sentence, asked, want) or inside[0]
    if want == "person" and _is_wordy(sentence, start, end) and (name := best_span(sentence, asked, want)):
        return name
    leading = _LEADING.match(text, start, end)
    if leading and want != "explanation" and not _is_title(text[start:end], want):
        start = leading.end()
    return Found(_after_article(text, start, end, want), end)


def _is_wordy(sentence: Sentence, start: int, end: int) -> bool:
    """Whether a phrase describes the one whom it names: "the Swedish chemist Anna Lind"."""
    tokens = [token for token in sentence.tokens if start <= token.start < end]
    names = find_names(tokens)
    described = any(token.is_content and token.text.islower() for token in tokens)
    if tokens and tokens[0].low in ("ask", "speak", "talk", "contact", "call", "see", "try") and tokens[1:]:
        return True
    return described and sum(name.stop - name.first > 1 for name in names) == 1 and tokens[-1].text.istitle()


def _is_title(value: str, want: Want) -> bool:
    return want not in ("place", "person", "time", "year") and value.istitle() and value.count(" ") > 1


def _after_article(text: str, start: int, end: int, want: Want) -> int:
    article, _, rest = text[start:end].partition(" ")
    if article.lower() not in ARTICLES or not rest or rest.count(" ") > 4 or want == "explanation":
        return start
    # "The Hague" and "A Quiet Year" keep theirs.
    if article != article.lower() and rest[0].isupper() and want not in ("place", "name"):
        return start
    return start + len(article) + 1
