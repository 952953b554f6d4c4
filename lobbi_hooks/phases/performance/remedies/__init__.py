"""The cures of the performance rules, and how each hit was reasoned."""
