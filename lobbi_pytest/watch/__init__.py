"""Recording what tests do, and comparing it with what the rules predicted."""
