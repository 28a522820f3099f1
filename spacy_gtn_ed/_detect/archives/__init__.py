"""One output file for each input file, in this process or over Dask."""
