"""The built-in phases. Each is an entry point, and each of its modules may hold a `RULE`."""
