"""English for any relation: sentences with slots, and the values that fill them."""
