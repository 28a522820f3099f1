"""From records to results: one pipeline, in batches, with no needless step."""
