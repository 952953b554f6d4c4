"""Interpreting each file afresh only if something that it depends on has changed.

Each file's functions are run by an interpreter of their own, so what is observed of one file does
not depend on the others' having run. That interpreter sees the project only through `dependencies`
and `watched_schema`, which note each key that it reads. The observations stay valid while the
answer to every key does.
"""
