"""The components around the detector. Each reads and writes the Doc."""
