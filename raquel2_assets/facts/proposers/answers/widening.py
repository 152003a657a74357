"""From a rough span to a whole value of the type asked for, or to a reason why there is none."""

import re
from collections.abc import Sequence
from itertools import pairwise

from raquel2_assets.english.dates import SEASON, YEAR
from raquel2_assets.english.entities import Entity
from raquel2_assets.english.identifiers import CONTACT
from raquel2_assets.english.lexicon import (
    ARTICLES,
    ASSOCIATES,
    AUXILIARIES,
    CALENDAR,
    FUNCTION_WORDS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    listed,
    word_set,
)
from raquel2_assets.english.morphology import (
    can_be,
    in_dictionary,
    is_adverb,
    is_finite,
    is_only_verb,
    singular,
    verb_tags,
)
from raquel2_assets.english.names import is_country, without_role
from raquel2_assets.english.numbers import FREQUENCY, read_amount
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import Token
from raquel2_assets.facts.proposers.answers.context import Context
from raquel2_assets.facts.proposers.answers.lists import CHANNELS, coordinated, coordinated_phrases, is_partial
from raquel2_assets.facts.questions.forms import is_unit_noun
from raquel2_assets.facts.questions.tidying import NoFactError
from raquel2_assets.facts.relations.statements import Answer, Found

TYPES_WANTED = {
    "time": ("time",),
    "year": ("time",),
    "number": ("amount",),
    "identifier": ("identifier", "code", "amount"),
    "person": ("name", "title"),
    "place": ("name", "address", "identifier"),
    "name": ("name", "title", "address", "code"),
}
NOT_WANTED = "the answer has no value of the kind asked for"
_NOTHING_NEW = "the answer adds nothing to the question"
_ACCOUNT = "the answer is an account that no one phrase sums up"
_MAX_PHRASE_WORDS, _MAX_EXPLANATION_WORDS, _MAX_WORDS_TO_IDENTIFIER = 6, 14, 6
_WRAPPED = re.compile(r"[\"“‘'*`]+([^\"“”*`]+?)[.,]?[\"”’'*`]+")
_CLOSING_MARKS = re.compile(r"(?:(?<!\.[A-Za-z])(?<!\b[JS]r)\.|[!,;:\s])*$")
_HOUSE_NUMBER = re.compile(r"(?<![\w.,])\d+[A-Za-z]?,? (?:[a-z]+ )?$")
_NEXT_PLACE = re.compile(r",? (?:\d{4,6} )?(?:the )?")
_UNSPECIFIC = frozenset({"several", "various", "many", "numerous", "multiple", "some"})
_NAME_LINKS = (FUNCTION_WORDS - {"by"}) | {":", "/", "'s", "'", "&", "-"}
_INTRODUCES = frozenset({"called", "named", "titled", "entitled", "as", ":", ","})


def without_wrapping(text: str, found: Found) -> Found:
    """Without the closing stop, and the quotation marks or emphasis around it all."""
    closing = _CLOSING_MARKS.search(text, *found)
    found = Found(found.start, max(closing.start(), found.start + 1) if closing else found.end)
    return Found(*wrapped.span(1)) if (wrapped := _WRAPPED.fullmatch(text, *found)) else found


def settle_span(context: Context, span: Found, method: str) -> Answer:
    tokens = context.within(*span)
    if not any(map(context.is_new, tokens)) and not _touched(context, span):
        if not (identifier := _identifier_after(context, span)):
            raise NoFactError(_NOTHING_NEW)
        span = identifier
    asked = context.asked
    entity = _identifier_named(context, span) or _main_entity(context, span) or _entity_introduced(context, span)
    if entity is None:
        items = [span] if context.wants_explanation else coordinated_phrases(context, span)
        items = [_phrase(context, _noun_phrase(context, item)) for item in items]
        found = Found(items[0].start, items[-1].end)
        is_list = len(items) > 2 or (len(items) == 2 and (asked.plural or "as well" in context.text[slice(*found)]))
        return Answer(found, method, tuple(items) if is_list else (), is_partial(context, found))
    asks_for_degree = asked.want == "anything" and context.question.text.startswith("How ")  # "How accessible is X?"
    if asks_for_degree if entity.type == "identifier" else asked.is_vague:
        raise NoFactError(_ACCOUNT)
    if entity.type != "title" and re.match(r"\(|\)\w", context.text[entity.end : entity.end + 2]):
        raise NoFactError("the value is part of a formula")
    items = coordinated(context, entity)
    if len(items) == 1:
        items = [_whole(context, entity, span)]
    found = Found(items[0].start, items[-1].end)
    return Answer(found, method, tuple(items) if items[1:] else (), is_partial(context, found))


def _touched(context: Context, span: Found) -> list[Entity]:
    return [entity for entity in context.entities if entity.start < span.end and span.start < entity.end]


def _identifier_after(context: Context, span: Found) -> Found | None:
    following = next((entity for entity in context.entities if entity.start >= span.end), None)
    if following is None or following.type != "identifier":
        return None
    between = context.within(span.end, following.start)
    near = len(between) <= _MAX_WORDS_TO_IDENTIFIER and not any(token.low in ("and", ".", ";") for token in between)
    return Found(*following[:2]) if near else None


def _identifier_named(context: Context, span: Found) -> Entity | None:
    """For "email" or "Twitter", the address or handle that follows. They are only a kind of thing."""
    asked, identifiers = context.asked, [entity for entity in context.entities if entity.type == "identifier"]
    for channel, nouns in CHANNELS.items():
        if asked.want == "identifier" and not nouns.isdisjoint(asked.concepts) and not asked.plural:
            found = ((entity, CONTACT.fullmatch(context.text, *entity[:2])) for entity in identifiers)
            if len(fitting := [entity for entity, contact in found if contact and contact.lastgroup == channel]) == 1:
                return fitting[0]
    if any(entity.type == "identifier" for entity in _touched(context, span)):
        return None
    is_kind = not listed("identifier_nouns", "channels").isdisjoint(token.low for token in context.within(*span))
    after = _identifier_after(context, span) if is_kind or asked.want == "identifier" else None
    return Entity(*after, "identifier") if after else None


def _entity_introduced(context: Context, span: Found) -> Entity | None:
    """Common words may only say what kind of thing follows: "a deposit of $40", "a course called Velotrin"."""
    following = next((entity for entity in context.entities if entity.start >= span.end), None)
    if following is None or context.asked.want not in ("anything", "name"):
        return None
    if following.type == "identifier":
        return following if _identifier_after(context, span) else None
    link = [token.low for token in context.within(span.end, following.start)]
    amount = read_amount(context.text[following.start : following.end])
    if amount and amount.measure == "money":
        return following if link in (["of"], ["for"], ["was", "for"]) else None
    return following if link[:1] in (["called"], ["named"], ["titled"]) or link == ["known", "as"] else None


def _main_entity(context: Context, span: Found) -> Entity | None:
    """The one that the span comes down to. None where it is a phrase of common words."""
    asked, touched = context.asked, _touched(context, span)
    if asked.want in TYPES_WANTED:
        fitting = [entity for entity in touched if entity.type in TYPES_WANTED[asked.want] or _is_code(context, entity)]
        if asked.want == "person":
            fitting = [entity for entity in fitting if not _modifies(context, entity, touched)]
            fitting = [e for e in fitting if context.is_brief or not is_country(context.text[e.start : e.end])]
        elif asked.want in ("name", "place"):
            fitting = [entity for entity in fitting if not _is_adjective(context, entity)]
        exact = [entity for entity in fitting if entity.type in ("title", "identifier")]
        return next(iter(exact or fitting), None)
    touched = [entity for entity in touched if not _is_adjective(context, entity)] or touched
    if len(touched) > 1 and touched[0].type == "time" and touched[1].type in ("title", "name"):
        touched = touched[1:]  # "the 2009 film X"
    if not touched or (_modifies(context, touched[0]) and span.end > touched[0].end + 1):
        return None
    lead = [token for token in context.within(span.start, touched[0].start) if token.is_word or token.text in ":,("]
    new = [token for token in lead if context.is_new(token) and token.text not in listed("light_nouns", "lead_nouns")]
    # "a baker in Lima" is no name, and "the Danish author Ana Ruiz" is.
    leads_in = not new or lead[-1].low in _INTRODUCES or (lead[-1].is_content and touched[0].type != "amount")
    return touched[0] if leads_in or touched[0].type == "identifier" else None


def _is_code(context: Context, entity: Entity) -> bool:
    """ "AB 1234" looks like a name, and a phone number may be asked for as "what number"."""
    if context.asked.want == "number":
        return entity.type == "identifier"
    value = context.text[entity.start : entity.end]
    return context.asked.want == "identifier" and (any(map(str.isdigit, value)) or not value.istitle())


def _is_adjective(context: Context, entity: Entity) -> bool:
    name = context.text[entity.start : entity.end].lower()
    asks_for_one = not context.asked.concepts.isdisjoint(("nationality", "language", "speak", "ethnicity", "cuisine"))
    return name in word_set("nationalities") and _modifies(context, entity) and not asks_for_one


def _modifies(context: Context, entity: Entity, others: Sequence[Entity] = ()) -> bool:
    """Whether it only qualifies the noun after it: "Nobel Prize winner", "Norse culture"."""
    following = context.within(entity.end, context.end)[:2]
    if entity.type == "title" or not following or not following[0].text.islower() or not following[0].is_content:
        return False
    word = following[0].text
    is_verb = bool(verb_tags(word) & {"VBD", "VBZ", "VBN", "VBG"}) and singular(word) not in listed("person_nouns")
    described = any(other.start > entity.end and other.type == "name" for other in others)
    return described or (context.is_new(following[0]) and not is_verb and word not in listed("generic_nouns"))


def _whole(context: Context, entity: Entity, span: Found) -> Found:
    asked, text, (start, end, _) = context.asked, context.text, entity
    touched = _touched(context, span)
    if entity.type == "time":
        if asked.want == "year" and len(years := list(YEAR.finditer(text, start, end))) == 1 == len(touched):
            return Found(*years[0].span())
        return _as_period(context, entity)
    if entity.type == "amount":
        is_rank = asked.want == "anything" and text[start:end].isdigit() and text.endswith(" the ", 0, start)
        if is_rank or (asked.counting and YEAR.fullmatch(text, start, end)):
            raise NoFactError(NOT_WANTED)
        # "3 tablespoons", where the unit is not a listed one, and "3 times longer".
        rest = context.within(end, context.end)[:2]
        if rest[1:] and rest[0].text == "times" and rest[1].text.endswith(("er", "more", "less")):
            return Found(start, rest[1].end)
        is_unit = rest and not asked.counting and text[end - 1].isdigit() and context.is_new(rest[0])
        return Found(start, rest[0].end if is_unit and rest[0].text.islower() and is_unit_noun(rest[0].text) else end)
    if entity.type not in ("name", "address"):
        return without_wrapping(text, Found(start, end)) if entity.type != "title" else Found(start, end)
    # The reader knows that "Rock and Roll Hall of Fame" is one name.
    is_place = asked.want == "place" or entity.type == "address" or asked.head == "residence"
    for other in context.all_entities:
        link = [token.low for token in context.within(end, other.start)] if other.start >= end else ["."]
        is_paired = link == ["and"] and context.question.alone and other in context.entities
        goes_on = other.start < span.end or link == [","] or is_paired
        joins = _joins_names(link, asked.want == "person") or (link == [","] and "&" in text[other.start : other.end])
        if goes_on and joins and other.type in ("name", "code") and not (is_place and link == ["in"]):
            end = other.end
    opener = text[span.start : start].strip()
    is_plain_word = opener.istitle() and in_dictionary(opener.lower()) and opener.lower() not in FUNCTION_WORDS
    if span.start == context.start and is_plain_word:
        start = span.start  # "Peter Trewin" opens with a verb.
    for other in context.all_entities:  # "Committee on Energy", where the question has the first word.
        is_linked = other.type == "name" and text[other.end : start] in (" on ", " for ")
        if is_linked and singular(text[other.start : other.end].lower()) == asked.head:
            start = other.start
    if is_place and end == entity.end:
        return _as_place(context, entity)
    rest = context.within(end, span.end)
    belongs = all(map(context.is_new, rest)) or (len(rest) > 1 and singular(rest[-1].low) != asked.head)
    if rest and belongs and all(token.is_content for token in rest) and asked.want != "person":
        end = rest[-1].end  # "Linux kernel", "Holt grain riots"
    elif context.text.startswith(("'s", "’s"), end):
        raise NoFactError(NOT_WANTED)
    return Found(without_role(text, start, end) if asked.want == "person" else start, end)


def _joins_names(link: list[str], of_people: bool) -> bool:
    if of_people:
        return link in ([], ["and"], ["/"], ['"'])
    return len(link) <= 3 and _NAME_LINKS.issuperset(link)


def _as_period(context: Context, entity: Entity) -> Found:
    """ "from 1971 to 1983" and "before 1200" are not a year."""
    text, (start, end, _) = context.text, entity
    times = [other for other in context.entities if other.type == "time"]
    for one, other in pairwise(times):
        if entity in (one, other) and text[one.end : other.start].strip() in ("to", "until", "and", "or", "-", "–"):
            return Found(one.start, other.end)
    bound = re.search(r"\b(?:(?:just|shortly) )?(?:before|after) $", text[:start])
    return Found(bound.start() if bound else start, end)


def _as_place(context: Context, entity: Entity) -> Found:
    """The whole of "17 Tanner Row, Leeds", or its one part at the level asked for."""
    text, head = context.text, context.asked.head
    places = [other for other in context.all_entities if other.type in ("name", "address")]
    chains: list[list[Entity]] = []
    for place in places:
        if chains and _NEXT_PLACE.fullmatch(text, chains[-1][-1].end, place.start):
            chains[-1].append(place)
        else:
            chains.append([place])
    chain = next(chain for chain in chains if entity in chain)
    if head in ("country", "nation"):
        countries = [part for part in chain if is_country(text[part.start : part.end])]
        if not countries and len(chain) > 1:
            raise NoFactError(NOT_WANTED)
        return Found(*(countries or chain)[-1][:2])
    if head in ("city", "town", "village", "capital"):
        return Found(*next((part for part in chain if part.type == "name"), entity)[:2])
    if head in ("state", "province", "county", "region", "continent", "island"):
        return Found(*entity[:2])
    number = _HOUSE_NUMBER.search(text, max(0, chain[0].start - 20), chain[0].start)
    is_year = number and YEAR.match(number[0]) and not text[: number.start()].endswith((" at ", " is ", " to "))
    return Found(number.start() if number and not is_year else chain[0].start, chain[-1].end)


def _phrase(context: Context, span: Found) -> Found:
    """A value in common words. Nothing shows where it ends, so it must be a whole phrase that answers pointedly."""
    asked, text = context.asked, context.text
    tokens = _trimmed(context, context.within(*span))
    if not tokens:
        raise NoFactError(_NOTHING_NEW)
    found, words = Found(tokens[0].start, tokens[-1].end), [token.low for token in tokens]
    sentence = context.within(*context.sentence_at(found.start))
    after = [token for token in sentence if token.start >= found.end]
    if asked.want in ("time", "year", "number"):
        timed = SEASON.search(text, *found) or FREQUENCY.search(text, *found) or words[-1] in listed("times_words")
        if asked.want == "year" or not (timed or singular(words[-1]) in CALENDAR):
            raise NoFactError(NOT_WANTED)
        return found
    is_relative = singular(words[-1]) in ASSOCIATES
    opens_clause = is_relative and after and after[0].low in AUXILIARIES  # "her father is ..."
    if opens_clause or (asked.want == "person" and (after[1:] or not is_relative)):
        raise NoFactError(NOT_WANTED)
    # "What state is it in?" may ask for no place, where the answer names none.
    if asked.want == "identifier" or (asked.want in ("place", "name") and (context.entities or not context.is_brief)):
        raise NoFactError(NOT_WANTED)
    # "several businesses", and "stance and advocacy" for "What stance ...?"
    first = tokens[: words.index("and")] if "and" in words else tokens
    if words[0] in _UNSPECIFIC or not any(map(context.is_new, first)):
        raise NoFactError(_ACCOUNT)
    if len(words) == 1 and words[0] in listed("identifier_nouns", "channels", "light_nouns"):
        raise NoFactError("the value is only a kind of thing")
    if context.wants_explanation:
        if not context.is_brief or any(token.is_word for token in after) or len(words) > _MAX_EXPLANATION_WORDS:
            raise NoFactError(_ACCOUNT)
        return found
    if asked.is_vague or len(words) > _MAX_PHRASE_WORDS or sentence[0].start != context.start:
        raise NoFactError(_ACCOUNT)
    # "X is a film director" answers "What is X's profession?" without a word of it.
    is_occupation = words[-1] in word_set("occupations")
    takes_up = context.echo(sentence) >= 0.5 or (asked.head in listed("role_nouns") and is_occupation)
    if not context.is_brief and not (asked.head and context.names_subject(sentence) and takes_up):
        raise NoFactError(_ACCOUNT)
    is_adjective = can_be(words[-1], "ADJ") and not can_be(words[-1], "NOUN")
    qualifies = is_adjective and (not context.is_brief or bool(after[2:]))
    plays_a_role = asked.head == "role" and "play" in asked.concepts and not is_occupation
    is_event = asked.head in ("event", "record") and (not context.is_brief or (len(words) == 1 and bool(after[1:])))
    if qualifies or plays_a_role or is_event or words[-1] in word_set("praise"):
        raise NoFactError(_ACCOUNT)
    is_verb = is_only_verb(words[-1]) and not words[-1].endswith("ing") and not context.is_brief
    is_verb = is_verb or (words[-1] in ("ending", "starting", "beginning") and bool(after[1:]))
    opens_with_verb = is_only_verb(words[0]) and words[1:] and words[1] in FUNCTION_WORDS
    if is_verb or opens_with_verb or AUXILIARIES & set(words) or words[0] in ("and", "or"):
        raise NoFactError(NOT_WANTED)
    return found


def _noun_phrase(context: Context, span: Found) -> Found:
    """With the words that modify it and the noun that it modifies: "border collie", "fresh sorrel"."""
    tokens, inside = context.tokens, context.within(*span)
    first, last = tokens.index(inside[0]), tokens.index(inside[-1])

    def is_plain(at: int) -> bool:
        token = tokens[at]
        is_verb = is_only_verb(token.text) or (is_finite(token.text) and at < first)
        return token.is_content and token.text.islower() and not (is_verb or is_adverb(token.low))

    while first > 1 and tokens[first].is_content and is_plain(first - 1) and context.is_new(tokens[first - 1]):
        if tokens[first - 2].low in PRONOUNS | {"to"} or tokens[first - 2].text in listed("modals"):
            break
        first -= 1
    if first > 0 and tokens[first - 1].low in ("most", "least"):
        first -= 1
    while last + 1 < len(tokens) and tokens[last].is_content and is_plain(last + 1):
        following = tokens[last + 1]
        qualifies = can_be(tokens[last].low, "ADJ") and not can_be(tokens[last].low, "NOUN")
        is_verb = is_finite(following.text) and last + 2 < len(tokens) and tokens[last + 2].is_word
        is_noun = not is_verb and (can_be(following.low, "NOUN") or not in_dictionary(following.low))
        if not is_noun or following.text in listed("generic_nouns") or not (qualifies or context.is_new(following)):
            break
        last += 1
    return Found(tokens[first].start, tokens[last].end)


def _trimmed(context: Context, tokens: list[Token]) -> list[Token]:
    """Without articles, praise and the question's own words at either end."""
    whole = context.wants_explanation
    leading = ARTICLES | POSSESSIVES | PREPOSITIONS | {"both", "via", "using"}
    # "a gifted baker" is a baker, but "bright red" is not just red.
    if not context.is_brief or tokens[-1].low in word_set("occupations") or context.asked.head in listed("role_nouns"):
        leading |= word_set("praise")
    while tokens[1:] and not whole and (tokens[0].low in leading or not tokens[0].is_word or is_adverb(tokens[0].low)):
        if tokens[0].low in ("most", "least") or (tokens[0].text == "A" and tokens[0].start > context.start):
            break
        tokens = tokens[1:]
    # "treatment with insulin", of "What treatment ...?"
    if tokens[2:] and not whole and not context.is_new(tokens[0]) and tokens[1].low in PREPOSITIONS:
        return _trimmed(context, tokens[2:])
    while tokens and _ends_loosely(tokens):
        tokens = tokens[:-1]
    if len(tokens) > 1 and tokens[-1].text in listed("generic_nouns") and not whole:
        tokens = tokens[:-1]
    elif len(tokens) > 1 and singular(tokens[-1].text) == context.asked.head:
        before = tokens[-2].low
        if before not in listed("bare_adjectives") and not (in_dictionary(before) and not can_be(before, "NOUN")):
            tokens = tokens[:-1]
    return tokens if match_key(" ".join(token.text for token in tokens)) else []


def _ends_loosely(tokens: list[Token]) -> bool:
    """In punctuation, a function word, or an adverb after a comma."""
    last = tokens[-1]
    if len(tokens) == 1 or not last.is_word:
        return not last.is_word
    return last.text in FUNCTION_WORDS - {"down", "being"} or (last.text.endswith("ly") and tokens[-2].text == ",")
