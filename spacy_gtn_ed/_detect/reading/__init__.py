"""From files, streams and Python's objects to records."""
