"""Entry points: the routes of a project in both languages, each with what guards it."""
