"""Real public files, of which the project holds only addresses and hashes."""
