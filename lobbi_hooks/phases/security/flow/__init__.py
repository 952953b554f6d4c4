"""Where values come from: cached summaries of each function, and their linking."""
