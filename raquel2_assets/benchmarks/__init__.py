"""What a benchmark is: the schema of its TOML definition, and the built-in ones."""
