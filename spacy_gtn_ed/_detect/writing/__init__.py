"""From results to rows, files, the page and the terminal."""
