"""The project on disk and in git: files, settings, baseline, cache and extraction."""
