"""What a change does beyond its findings: to coverage, and to the gate itself."""
