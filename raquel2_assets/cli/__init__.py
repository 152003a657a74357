"""The `raquel2` command: arguments and printing only."""
