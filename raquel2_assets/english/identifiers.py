"""E-mail addresses, phone numbers, codes and street addresses."""

import re
from collections.abc import Iterator

from raquel2_assets.english.dates import DATE

CONTACT = re.compile(
    r"(?P<email_address>(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+)|(?P<web_address>(?:https?://|www\.)\S*[\w/])"
    r"|(?P<phone_number>(?<![\w.,-])(?!\d{4}-\d\d-\d\d\b|\d\d[-.]\d\d[-.]\d{4}\b|\d{4}-\d{4}\b)"
    r"(?=(?:[ ().+-]{0,2}\d){7})(?:\+\d+|\(\d+\)|\d{2,5}(?=[ -]|\.\d+\.))"
    r"(?:[ .-]?\(\d+\)|[ .-]?\d)+(?: ?(?:x|ext\.? ?)\d+)?(?![\w-]))"
)

_GROUP = r"[A-Z]*\d[A-Z\d]*"
_CODE = re.compile(
    # Groups that spaces part: "311 - 140 - 2081", "XY29 NWBK 6016 13".
    rf"(?<![\w.,@/$£€-])\+?{_GROUP}(?:(?: ?[-–] ?| (?:[A-Z]{{2,}} )?|[./]){_GROUP})+(?![\w@]|[.,]\d)"
    r"|(?<![\w.,$£€])[#@]?\w+(?:(?:[-./:+]|(?<=\d),(?=\d))\w+)*\+?"
)
_MARKS_A_CODE = re.compile(r"\d|_|^@|[a-z]\.[a-z]{2}")
_ORDINARY = re.compile(
    r"\d+(?:st|nd|rd|th|s)\b.*|\d+(?:-[a-z]+)+|[\d.,]+[a-z]{1,3}|[A-Za-z]+-\d\d?|\d{4} ?[-–] ?\d{2,4}"
)
_FEWEST_DIGITS, _FEWEST_CHARACTERS = 7, 6
_STREET = (
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Row|Way|Drive|Dr|Boulevard|Blvd|Court|Ct|Place|Square|Close|Mews|Terrace"
    r"|Circle|Crescent|Quay|Trail|Highway|Parkway)\b"
)
STREET_ADDRESS = re.compile(
    rf"(?<![\w.,])\d+[A-Za-z]? (?:[A-Z][\w'’-]* (?:of )?){{1,4}}{_STREET}"
    rf"|\b(?:(?:[A-Z][\w'’-]* ){{1,3}}{_STREET}"
    r"|(?i:\w+(?:strasse|straße|weg|straat|gatan|vägen|platz|gasse))) \d+[a-z]?\b"
    # "at 88 Wisdom Path" and "at Av. de la Luz 78", in any language.
    r"|(?<= at )(?!(?:19|20)\d\d )\d+[A-Za-z]?(?: [A-Z][a-z][\w'’-]*){2,4}"
    r"|(?:(?<= at )|(?<= address ))(?:(?:[^\W\da-z][\w'’-]*\.?|[a-z]{2}\.|de|del|la) ){1,6}\d{1,3}[a-z]?\b(?![.,:]\d)"
)


def find_codes(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Words with a digit, an underscore or an inner dot, whole."""
    return (found.span() for found in _CODE.finditer(text, start, end) if _MARKS_A_CODE.search(found[0]))


def is_identifier(value: str) -> bool:
    """Whether its form alone shows that it identifies something, as a short number's does not."""
    if CONTACT.fullmatch(value):
        return True
    if not (_CODE.fullmatch(value) and _MARKS_A_CODE.search(value)) or _ORDINARY.fullmatch(value):
        return False
    if any(map(str.isalpha, value)):
        return len(value) >= _FEWEST_CHARACTERS
    return sum(map(str.isdigit, value)) >= _FEWEST_DIGITS and "," not in value and not DATE.fullmatch(value)
