"""What the operations of Django and SQLAlchemy load, and when they query."""
