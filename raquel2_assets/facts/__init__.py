"""QA rows become grounded facts, and facts become the two databases."""
