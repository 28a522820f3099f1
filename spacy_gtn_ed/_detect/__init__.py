"""`gtn-ed detect` and `table()`: read records, run a pipeline, and write what its Docs hold."""
