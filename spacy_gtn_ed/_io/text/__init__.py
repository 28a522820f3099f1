"""From text as people scrape, paste and type it to the text that a model reads."""
