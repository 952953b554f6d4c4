"""Findings, rules, configuration, score and gate: pure, and knowing no phase by name."""
