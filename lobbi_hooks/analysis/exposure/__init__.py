"""Which sensitive fields leave in a response, or can be set by a request."""
