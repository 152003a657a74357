"""The promises that a program can test. Those on correctness block a release; those on quality warn."""
