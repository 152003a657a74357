"""E-mail addresses, phone numbers, codes and street addresses."""

import re

CONTACT = re.compile(
    r"(?P<email_address>(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+)|(?P<web_address>(?:https?://|www\.)\S*[\w/])"
    r"|(?P<phone_number>(?<![\w.,-])(?!\d{4}-\d\d-\d\d\b|\d\d[-.]\d\d[-.]\d{4}\b|\d{4}-\d{4}\b)"
    r"(?=(?:[ ().+-]{0,2}\d){7})(?:\+\d+|\(\d+\)|\d{2,5}(?=[ -]|\.\d+\.))"
    r"(?:[ .-]?\(\d+\)|[ .-]?\d)+(?: ?(?:x|ext\.? ?)\d+)?(?![\w-]))"
)
CODE = re.compile(r"(?<![\w-])(?=[^\s,;]{0,40}\d)[#(\[]?\w(?:[\w./:+#·()\[\]-]{0,60}[\w+])?")
