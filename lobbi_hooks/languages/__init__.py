"""Text in, facts out. Nothing here looks beyond the one file it is given."""
