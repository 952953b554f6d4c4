"""The database schema: models, relations and indexes, from models, migrations and SQL files."""
