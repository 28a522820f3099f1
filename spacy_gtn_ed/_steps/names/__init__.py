"""Find the names in an article, and whom each pronoun or description means."""
