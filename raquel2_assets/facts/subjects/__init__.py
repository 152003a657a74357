"""Who or what each row is about."""
