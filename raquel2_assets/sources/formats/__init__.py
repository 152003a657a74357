"""One reader for each file format. `tables.read_table` chooses among them."""
