"""Answers with several values: "A, B and C", and the items of a Markdown list."""

import re

from raquel2_assets.english.entities import Entity, find_entities
from raquel2_assets.english.lexicon import DETERMINERS, FUNCTION_WORDS
from raquel2_assets.english.morphology import is_adverb, is_finite, is_only_verb
from raquel2_assets.english.numbers import NUMBER, read_number
from raquel2_assets.english.sentences import LIST_MARKER
from raquel2_assets.english.tokens import Token, tokenize
from raquel2_assets.facts.proposers.answers.context import Context
from raquel2_assets.facts.questions.forms import looks_like_person
from raquel2_assets.facts.questions.tidying import PATTERNS, NoFactError
from raquel2_assets.facts.relations.statements import Answer, Found

_MAX_ITEM_WORDS = 12
_MARKS = r"[\"“”'‘’*]*"
_SMALL = "|".join(sorted(FUNCTION_WORDS))
_BETWEEN_ITEMS = re.compile(
    rf"[,.]?{_MARKS}(?: \([^()]{{1,40}}\))?(?:(?P<last>[,;]? (?:and|&|as well as|along with))|[,;]|(?<=,[\"”'’]))"
    rf" (?:(?:the|an?|his|her|their) )?(?:(?!(?:{_SMALL}) )[a-z-]+ ){{0,2}}?{_MARKS}"
)
_BETWEEN_PHRASES = re.compile(r"(?:(?P<last>,? (?:and|as well as))|,) (?:an? |the )?")
_GOES_ON = re.compile(r",? and [A-Z]")
_ITEM = re.compile(rf"^[ \t]*(?:{LIST_MARKER.pattern})(.+)$", re.MULTILINE)
_LEAD_IN = re.compile(r"[^\n]*:(?=\s*\n)")
_ITEM_END = re.compile(r" \(| [-–—] |: |, [a-z]| by |\.?$")
_ASKS_FOR_SOME = re.compile(
    r"(?:What|Who|Which) (?:is|are|was|were) (?:some|an?|one|two|three|another)\b(?! [\w-]+\?)|(?:What|Which) other\b"
    r"|(?:Name|List|Give) (?:some|an?|one)\b"
)
CHANNELS = {"email_address": {"email", "mail"}, "phone_number": {"phone", "mobile", "call", "fax"}}


def coordinated(context: Context, entity: Entity) -> list[Found]:
    """The entity with those that it is listed with. Two names are a list only where the question allows several."""
    asked = context.asked
    alike = [other for other in context.entities if other.type == entity.type]
    if entity.type == "identifier":
        names_channel = asked.concepts & {"number", "address"}.union(*CHANNELS.values())
        several = context.question.alone and (asked.plural or "contact" in asked.concepts) and not names_channel
        return [Found(*other[:2]) for other in (alike if several else [entity])]
    runs: list[list[Entity]] = []
    closed: set[int] = set()
    for other in alike:
        link = _BETWEEN_ITEMS.fullmatch(context.text, runs[-1][-1].end, other.start) if runs else None
        if link and len(runs) not in closed:
            runs[-1].append(other)
            closed |= {len(runs)} if link["last"] else set()
        else:
            runs.append([other])
    number, run = next((number, run) for number, run in enumerate(runs, 1) if entity in run)
    # "the Tide Party and the Green League" is not one name.
    apart = entity.type == "title" or (context.text.startswith(" and the ", run[0].end) and context.question.alone)
    is_list = number in closed and (asked.plural or len(run) > 2 or apart)
    if is_list and _GOES_ON.match(context.text, run[-1].end):
        raise NoFactError("the answer is a list that could not be read whole")
    if number in closed and asked.want == "person":
        is_list = is_list or all(" " in context.text[other.start : other.end] for other in run)
    elif asked.want == "person" and len(run) > 1:
        is_list = all(looks_like_person(context.text[other.start : other.end]) for other in run)
    if entity.type in ("time", "amount") and not asked.plural:
        is_list = False
    elif asked.plural and asked.want != "place" and number not in closed:
        is_list = len(run) > 1
    return [Found(*other[:2]) for other in (run if is_list else [entity])]


def listed_answer(context: Context) -> Answer | None:
    """The names that open the items of a list, where the answer leads straight to it."""
    text, asked = context.text, context.asked
    opens_with_list = LIST_MARKER.match(text, context.start)
    lead_in = _LEAD_IN.match(text, context.start)
    if not (opens_with_list or lead_in) or asked.want in ("number", "time", "year"):
        return None
    asks_for_several = asked.plural or _ASKS_FOR_SOME.match(context.question.text)
    if not (opens_with_list or asks_for_several or text[context.sentences[0][1] - 1] == ":"):
        return None
    last = lead_in.end() if lead_in and not opens_with_list else 0
    items: list[Found] = []
    for line in _ITEM.finditer(text, last):
        if any(map(str.isalnum, text[last : line.start()])):
            break
        if not line[0].startswith((" " * 2, "\t")) or not items:
            items.append(_item_name(text, *line.span(1), headings=asked.want in ("person", "place")))
        last = line.end()
    if not items:
        return None
    if asked.is_vague or asked.want == "explanation" or not context.question.alone:
        raise NoFactError("the answer lists points, and no values")
    found = Found(items[0].start, items[-1].end)
    # A list at the very end, with no closing mark, may have been cut off.
    partial = is_partial(context, found, len(items)) or bool(re.search(r"\n\s*\d+\.?$", text))
    return Answer(found, "form", tuple(items), partial)


def _item_name(text: str, start: int, end: int, headings: bool) -> Found:
    tokens = tokenize(text, start, end)
    entities = find_entities(text, tokens)
    if entities and entities[0].type == "title" and not any(map(str.isalnum, text[start : entities[0].start])):
        return Found(*entities[0][:2])
    stop = next(found for found in _ITEM_END.finditer(text, start, end) if not _is_subtitle(text, found, end))
    words = [token for token in tokens if token.is_word and token.end <= stop.start()]
    named = all(not token.text.islower() or token.low in FUNCTION_WORDS for token in words)
    is_heading = stop[0] == ": " or text[start : stop.end()].rstrip("* ").endswith(":")
    is_alone = not any(map(str.isalnum, text[stop.end() : end])) and len(words) <= 3
    if not 0 < len(words) <= _MAX_ITEM_WORDS or (is_heading and not headings) or not (named or is_alone):
        raise NoFactError("the answer lists points, and no values")
    if sum(map(text[words[0].start : words[-1].end].count, '"“”')) % 2:
        raise NoFactError("the answer is a list that could not be read whole")
    return Found(words[0].start, words[-1].end)


def _is_subtitle(text: str, stop: re.Match[str], end: int) -> bool:
    """The colon of "Tides: The Return (1990)", against that of a heading."""
    if stop[0] != ": ":
        return False
    following = _ITEM_END.search(text, stop.end(), end)
    words = text[stop.end() : following.start() if following else end].split()
    return following is not None and following[0] == " (" and all(not w.islower() or w in FUNCTION_WORDS for w in words)


def is_partial(context: Context, found: Found, count: int = 0) -> bool:
    """Whether the row shows that the subject has further values."""
    text = context.text
    before = text[context.start : found.start]
    after = found.end + 1 if text[found.end : found.end + 1] in "\"”'’*" else found.end
    if PATTERNS["list_goes_on"].match(text, after) or _ASKS_FOR_SOME.match(context.question.text):
        return True
    counted = [read_number(number[0]) for number in NUMBER.finditer(before)]
    stated = [int(number) for number in counted if number and number.isdigit() and int(number) < 100]
    samples = re.search(r"\b(?:some|few|examples?|one of|among|includ\w+|such as|like)\b", before.lower())
    return bool(samples or (count and stated and stated[-1] > count))


def coordinated_phrases(context: Context, found: Found) -> list[Found]:
    """The same for common words: "director, writer and producer"."""
    tokens = context.within(*context.sentence_at(found.start))
    found = Found(next((token.start for token in context.within(*found) if token.is_content), found.start), found.end)
    chunks: list[list[Token]] = [[]]
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        is_verb = is_only_verb(token.text) or (is_finite(token.text) and after is not None and after.low in DETERMINERS)
        if token.is_content and not is_verb and not is_adverb(token.low) and token.text.islower():
            chunks[-1].append(token)
        elif chunks[-1]:
            chunks.append([])
    run: list[Found] = []
    for chunk in filter(None, chunks):
        link = _BETWEEN_PHRASES.fullmatch(context.text, run[-1].end, chunk[0].start) if run else None
        run = [*run, Found(chunk[0].start, chunk[-1].end)] if link else [Found(chunk[0].start, chunk[-1].end)]
        if link and link["last"]:
            if any(item.start < found.end and found.start < item.end for item in run):
                # The reader knows where the phrase that it chose begins and ends.
                first = Found(max(run[0].start, found.start) if found.start < run[0].end else run[0].start, run[0].end)
                final = Found(run[-1].start, min(run[-1].end, found.end) if found.end > run[-1].start else run[-1].end)
                return [first, *run[1:-1], final] if first.start <= found.start and found.end <= final.end else [found]
            run = []
    return [found]
