"""What tests mention, and the routes that it leads to."""
