"""How a relation reads in English when all that is known of it is a label: `birth_city`, `directed_by`, `worksAt`."""

import re

from raquel2_assets.benchmarks.english import English, escape
from raquel2_assets.english.labels import TIME_WORDS, Label, verb_and_link
from raquel2_assets.english.lexicon import FUNCTION_WORDS, PREPOSITIONS, listed
from raquel2_assets.english.morphology import base_verb, can_be, is_plural, singular, verb_tags
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.shapes import to_pattern
from raquel2_assets.facts.relations.phrasing import Value, describe


def label_english(label: Label, value: Value) -> English:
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
