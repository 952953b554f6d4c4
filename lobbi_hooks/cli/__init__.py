"""The `lobbi` command."""
