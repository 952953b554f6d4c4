"""What is known of libraries, as data: one TOML file for each, and the same format for users."""
