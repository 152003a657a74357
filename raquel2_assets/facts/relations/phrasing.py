"""How a relation reads in English, from its questions where their grammar is plain, or else from its label."""

import re
from typing import NamedTuple

from raquel2_assets.benchmarks.english import English, Ordering, escape
from raquel2_assets.english.labels import TIME_WORDS, Label, verb_and_link
from raquel2_assets.english.lexicon import FUNCTION_WORDS, LISTS, PREPOSITIONS, listed
from raquel2_assets.english.morphology import (
    base_verb,
    can_be,
    inflected,
    is_adverb,
    is_finite,
    is_plural,
    singular,
    verb_tags,
)
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.forms import Form
from raquel2_assets.facts.questions.shapes import to_pattern

_WORDS = r"[\w-]+(?: [\w-]+){0,4}"
_PREPOSITION = "|".join(sorted(PREPOSITIONS))
_ATTRIBUTE = re.compile(
    rf"(?:What|Who) (?P<be>is|was|are|were) (?:the (?P<noun>{_WORDS}) (?P<link>of|for|at) {SLOT}"
    rf"|{SLOT}['’]s? (?P<own>{_WORDS}))\?"
)
_AGENT = re.compile(rf"(?:Who|(?:Which|What) (?P<head>[a-z]+)) (?P<verb>[a-z]+) {SLOT}\?")
_CLASS = re.compile(rf"(?:What|Which) (?P<noun>[a-z]+(?: [a-z]+)?) (?:is {SLOT}|does {SLOT} have)\?")
_MEASURE = re.compile(rf"How (?P<adjective>[a-z]+) (?P<be>is|was) {SLOT}\?")
_INVERTED = re.compile(
    rf"(?:(?P<front>(?i:{_PREPOSITION})) )?(?P<wh>(?i:who|whom|what|which|when|where|how many|how much))"
    rf"(?: (?P<head>[a-z-]+(?: [a-z-]+)?))?? (?P<aux>is|was|does|did) {SLOT}(?: (?P<rest>[a-z]+(?: [a-z]+){{0,2}}))?\?"
)
_PLACED_IN = frozenset({"born", "located", "based", "headquartered", "situated", "live", "reside", "die", "founded"})


class Value(NamedTuple):
    form: Form
    slot: str
    """How a value stands in a sentence: "{value}", "the {value}" or "{a value}"."""
    many: bool


class _Clause(NamedTuple):
    """ "was born in", as the parts that a statement and a question put in different orders."""

    auxiliary: str
    rest: str

    def predicate(self, tail: str) -> str | None:
        if self.auxiliary in ("is", "was"):
            return _joined(self.auxiliary, self.rest, tail)
        verb, _, others = self.rest.partition(" ")
        finite = inflected(verb, "VBZ" if self.auxiliary == "does" else "VBD")
        return finite and _joined(finite, others, tail)

    def wording(self, tail: str) -> dict[str, object]:
        """The predicate and the Yes/No question that end in `tail`."""
        yes_no = f"{_joined(self.auxiliary.capitalize(), '{subject}', self.rest, tail)}?"
        return {"predicates": (self.predicate(tail),), "yes_no": (yes_no,)}


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def attribute_noun(shape: str) -> str | None:
    """ "boiling point", of "What is the boiling point of X?"."""
    found = _ATTRIBUTE.fullmatch(shape)
    if not found:
        return None
    noun = found["noun"] or found["own"]
    words = noun.split()
    if words[-2:-1] == ["in"] and words[-1].isdigit():
        words = words[:-2]
    if not words or FUNCTION_WORDS.intersection(words) - {"of"} or noun == "name" or noun.startswith("name of"):
        return None
    head = words[words.index("of") - 1 if "of" in words else -1]
    return None if verb_tags(head) and not can_be(head, "NOUN") else noun


def describe(shapes: list[str], value: Value, common: str | None) -> English:
    """`shapes` are direct questions, the canonical one first. `common` is the usual noun for them, if any."""
    parts: dict[str, object] = {}
    for shape in shapes:
        for derive in (_from_attribute, _from_measure, _from_class, _from_agent, _from_inverted):
            parts = derive(shape, value) | parts
    if "noun" not in parts and common and value.form.type not in ("year", "date"):
        parts["noun"] = common
    questions = tuple(map(to_pattern, shapes))
    return English.model_validate({"questions": questions, "questions_only": "noun" not in parts, **parts})


def _from_attribute(shape: str, value: Value) -> dict[str, object]:
    found, noun = _ATTRIBUTE.fullmatch(shape), attribute_noun(shape)
    if not (found and noun):
        return {}
    phrase = f"{{subject}}'s {noun}" if found["own"] else f"the {noun} {found['link']} {{subject}}"
    if found["be"] in ("are", "were"):
        return {"plural_phrases": (phrase,)} if value.many else {}
    if is_plural(noun.split()[-1]):
        return {}
    if value.many:
        return {"noun": noun}
    statement = f"{phrase} {found['be']} {value.slot if value.slot.endswith('}') else '{value}'}"
    return {"noun": noun, "phrases": (phrase,), "statements": (statement,)}


def _from_class(shape: str, value: Value) -> dict[str, object]:
    """ "What genre is X?", "What colour does X have?"."""
    found = _CLASS.fullmatch(shape)
    if not found or FUNCTION_WORDS.intersection(found["noun"].split()) or is_plural(found["noun"].split()[-1]):
        return {}
    return {"noun": found["noun"]} if value.form.type not in ("year", "date") else {}


def _from_agent(shape: str, value: Value) -> dict[str, object]:
    found = _AGENT.fullmatch(shape)
    if not (found and is_finite(found["verb"])) or found["verb"] in FUNCTION_WORDS:
        return {}
    verb, head = found["verb"], found["head"] or ("person" if value.form.type == "person" else None)
    if head and (is_plural(head) or not can_be(head, "NOUN")):
        return {}
    base, past = base_verb(verb), "VBD" in verb_tags(verb)
    parts: dict[str, object] = {
        "statements": (f"{value.slot} {verb} {{subject}}",),
        "yes_no": (f"{'Did' if past else 'Does'} {value.slot} {base} {{subject}}?",),
    }
    if (participle := inflected(base, "VBN")) and base not in ("have", "resemble", "become", "lack", "join", "leave"):
        clause = _Clause("was" if past else "is", f"{participle} by")
        parts |= clause.wording(value.slot)
        if head and not value.many:
            parts["same"] = clause.predicate(f"the same {head} as {{subject}}")
    if head and not value.many:
        parts["phrases"] = (f"the {head} {'who' if value.form.type == 'person' else 'that'} {verb} {{subject}}",)
    return parts


def _from_measure(shape: str, value: Value) -> dict[str, object]:
    found = _MEASURE.fullmatch(shape)
    if not (found and found["adjective"] in LISTS["scales"] and value.form.type == "number" and value.form.unit):
        return {}
    adjective, clause = found["adjective"], _Clause(found["be"], "")
    noun, *comparatives = LISTS["scales"][adjective]
    parts: dict[str, object] = {"noun": noun}
    if not comparatives:
        return parts
    tail = f"{{value}} {adjective}"
    parts |= clause.wording(tail)
    for side, comparative, bound in zip(("low", "high"), comparatives, ("less", "more"), strict=True):
        parts[side] = _ordering(clause, comparative, f"the {comparative[:-1]}st", f"{bound} than {tail}")
    return parts


def _ordering(clause: _Clause, *tails: str) -> Ordering:
    return Ordering.model_validate(dict(zip(Ordering.model_fields, map(clause.predicate, tails), strict=True)))


def _from_inverted(shape: str, value: Value) -> dict[str, object]:
    """Questions with the subject after an auxiliary: "In which year was X built?", "What does X eat?"."""
    found = _INVERTED.fullmatch(shape)
    if not found:
        return {}
    wh, head, words = found["wh"].lower(), found["head"] or "", (found["rest"] or "").split()
    link = words.pop() if words and words[-1] in PREPOSITIONS - {"out", "up", "off", "down"} else ""
    if link and found["front"]:
        return {}
    link = link or (found["front"] or "").lower()
    clause = _Clause(found["aux"], " ".join(words))
    if not _is_plain(clause) or FUNCTION_WORDS.intersection(head.split()):
        return {}
    if value.form.type in ("year", "date"):
        timed = (wh == "when" or head in ("year", "date")) and link in ("", "in", "on") and words
        return _timed(clause, value.form.type) if timed else {}
    if wh in ("how many", "how much"):
        return _counted(clause, head, value) if value.form.type == "number" and not link and words else {}
    if wh == "where" and not link and value.form.sort in ("place", "country") and _PLACED_IN.intersection(words[-1:]):
        link = "in"
    takes_object = clause.auxiliary in ("does", "did") and len(words) == 1 and words[0] not in ("do", "work", "live")
    if words == ["have"] and not value.many:
        return {}
    if wh == "when" or not (link or (takes_object and wh != "where")) or value.form.type == "number":
        return {}
    parts = clause.wording(_joined(link, value.slot))
    head = head or {"where": "place"}.get(wh, "person" if value.form.type == "person" else "")
    if head and not value.many and not is_plural(head.split()[-1]):
        parts["same"] = clause.predicate(_joined(link, f"the same {head} as {{subject}}"))
        parts["phrases"] = (f"the {head} that {{subject}} {clause.predicate(link)}",)
        if link == "by" and len(words) == 1 and clause.auxiliary in ("is", "was"):
            active = inflected(base_verb(words[0]), "VBZ" if clause.auxiliary == "is" else "VBD")
            parts["phrases"] = (f"the {head} {'who' if head == 'person' else 'that'} {active or words[0]} {{subject}}",)
    return parts


def _is_plain(clause: _Clause) -> bool:
    """A verb, with at most an adverb or a particle."""
    words = clause.rest.split()
    if clause.auxiliary in ("does", "did"):
        particles = all(word in ("out", "up", "off", "down") for word in words[1:])
        return bool(words) and "VB" in verb_tags(words[0]) and particles and clause.predicate("") is not None
    verbs = [word for word in words if not is_adverb(word) and word not in ("out", "up", "off", "down")]
    return len(verbs) <= 1 and all("VBN" in verb_tags(verb) or verb in ("born", "headquartered") for verb in verbs)


def _timed(clause: _Clause, unit: str) -> dict[str, object]:
    link = "in" if unit == "year" else "on"
    first, last = ("earliest", "latest") if "first" in clause.rest else ("first", "last")
    return clause.wording(f"{link} {{value}}") | {
        "phrases": (f"the {unit} {link} which {{subject}} {clause.predicate('')}",),
        "same": clause.predicate(f"{link} the same {unit} as {{subject}}"),
        "low": _ordering(clause, "earlier", first, "before {value}"),
        "high": _ordering(clause, "later", last, "after {value}"),
    }


def _counted(clause: _Clause, head: str, value: Value) -> dict[str, object]:
    if clause.auxiliary not in ("does", "did") or bool(head) == bool(value.form.unit):
        return {}
    if head and not is_plural(head.split()[-1]):
        return {}
    less, least = ("fewer", "fewest") if head else ("less", "least")
    parts = clause.wording(_joined("{value}", head)) | {
        "low": _ordering(clause, _joined(less, head), _joined("the", least, head), _joined(less, "than {value}", head)),
        "high": _ordering(clause, _joined("more", head), _joined("the most", head), _joined("more than {value}", head)),
    }
    if head:
        parts["phrases"] = (f"the number of {head} that {{subject}} {clause.predicate('')}",)
    return parts


def label_english(label: Label, value: Value) -> English:
    """Where all that is known of a relation is a label: `birth_city`, `directed_by`, `worksAt`."""
    if verbal := verb_and_link(label):
        return _verbal_english(*verbal, value)
    *leading, last = label.words
    if leading and last in PREPOSITIONS:
        # `capital_of`, `member_of`, `famous_for`
        bare = leading == ["part"] or not can_be(leading[-1], "NOUN") or last != "of"
        article = "" if bare else "a " if leading[-1] == "member" or value.many else "the "
        role = escape(f"{re.sub('^a (?=[aeiou])', 'an ', article + ' '.join(leading))} {last}")
        return English(
            questions_only=True,
            questions=(f"{'Who' if value.form.type == 'person' else 'What'} is {{subject}} {role}?",),
            predicates=(f"is {role} {{value}}",),
            yes_no=(f"Is {{subject}} {role} {{value}}?",),
        )
    if leading and leading[0] in listed("relatives"):
        leading[0] += "'s"
    noun = singular(last) if value.many and is_plural(last) and "of" not in leading else last
    return English(noun=escape(" ".join((*leading, noun))))


def _verbal_english(verb: str, link: str, value: Value) -> English:
    tags, timed = verb_tags(verb), value.form.type in TIME_WORDS
    active = "VBZ" in tags or verb in listed("active_labels") or ("VBD" in tags and "VBN" not in tags)
    if active or not (link or timed or verb in FUNCTION_WORDS | listed("standing_participles") | {"born"}):
        clause = f"{'does' if 'VBZ' in tags else 'did'} {SLOT} {base_verb(verb)}"
    else:
        clause = f"{'is' if verb in listed('standing_participles') and not timed else 'was'} {SLOT} {verb}"
    if timed:
        opening = "In which year" if value.form.type == "year" else "On what date"
        return describe([f"{opening} {clause}?", f"When {clause}?"], value, None)
    if value.form.type == "number":
        return describe([f"How much {clause}{link and ' '}{link}?"], value, None)
    placed = link in ("in", "at") or (not link and verb in ("born", "based", "located", "headquartered", "lives"))
    agent = value.form.type == "name" and (link == "by" or verb == "married")
    asking = "Who" if value.form.type == "person" or agent else "What"
    english = describe([f"{asking} {clause} {link or ('in' if placed else '')}".strip() + "?"], value, None)
    if placed and value.form.type == "name" and verb not in listed("not_of_place"):
        return english.model_copy(update={"questions": (to_pattern(f"Where {clause}?"),)})
    return english
