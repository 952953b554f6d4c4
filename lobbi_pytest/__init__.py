"""Lobbi as pytest plugins. Every pytest run imports these, so they import next to nothing."""
