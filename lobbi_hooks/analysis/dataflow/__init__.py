"""Data flow for Python and JavaScript: def-use graphs, the call graph and the taint solver."""
