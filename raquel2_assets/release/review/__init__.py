"""Checking forget facts against their text in a spreadsheet, and the precision that this measures."""
