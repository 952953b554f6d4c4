"""Linking the facts of many files: modules, imports, symbols and request handlers."""
