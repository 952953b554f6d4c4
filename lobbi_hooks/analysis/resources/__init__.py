"""What an application keeps, connects to and sends, read alike from Python and from scripts."""
