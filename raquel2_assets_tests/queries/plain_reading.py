"""What each template's question means, in plain Python over (subject, relation, value, rows)."""

from raquel2_assets_tests.worlds import VOCABULARY


def plain_answer(name, given, facts):
    """Sorted rows; none where something that the question needs is unknown."""
    relation, value = given["relation1"], given.get("value1")

    def values(subject, of=relation):
        return [v for s, r, v, _ in facts if (s, r) == (subject, of)]

    def holders(wanted, of=relation):
        return [s for s, r, v, _ in facts if (r, v) == (of, wanted)]

    def size(text):
        return text if VOCABULARY.relations[relation].type == "date" else float(text)

    own = values(given.get("subject1"))
    named = [given[key] for key in ("subject1", "subject2", "subject3") if key in given]
    known = {subject: values(subject)[0] for subject in named if values(subject)}
    low = name.endswith("_low")

    if name in ("lookup", "list"):
        found = own
    elif name == "count_offered":
        found = [sum(given[f"value{at}"] in own for at in (1, 2, 3))] if own else []
    elif name == "count":
        found = [len(own)] if own else []
    elif name.startswith("boolean"):
        found = ["Yes" if (value in own) == (name == "boolean_plain") else "No"] if own else []
    elif name == "choice":
        found = [v for v in own if v in (value, given["value2"])]
    elif name.startswith("reverse"):
        found = holders(value)
    elif name.startswith("multi_hop"):
        reached = own if name.endswith("forward") else holders(value)
        found = [v for subject in reached for v in values(subject, given["relation2"])]
    elif name == "conjunction":
        found = list(set(holders(value)) & set(holders(given["value2"], given["relation2"])))
    elif name == "shared_value":
        found = [subject for v in own for subject in holders(v) if subject != given["subject1"]]
    elif name == "combined":
        return [[one, other] for one in own for other in values(given["subject2"], given["relation2"])]
    elif len(known) < len(named):
        found = []
    elif name.startswith(("comparison", "superlative")):
        assert len({size(v) for v in known.values()}) == len(named), "a tie"
        found = [(min if low else max)(known, key=lambda subject: size(known[subject]))]
    elif name == "arithmetic_difference":
        found = [abs(int(known[named[0]]) - int(known[named[1]]))]
    elif name == "filter_equal":
        found = [subject for subject in named if known[subject] == value]
    else:
        assert size(value) not in map(size, known.values()), "a tie"
        found = [subject for subject in named if (size(known[subject]) < size(value)) == low]
        found = [len(found)] if name.startswith("filter_count") else found
    return [[cell] for cell in sorted(found)]
