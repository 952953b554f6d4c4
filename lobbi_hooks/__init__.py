"""Lobbi scores a repository in six phases and gates changes to it. See `lobbi_hooks.api`."""

__version__ = "0.1.0"
