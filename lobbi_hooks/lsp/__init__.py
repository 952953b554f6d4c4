"""The language server: the scan of unsaved files, as diagnostics and code actions."""
