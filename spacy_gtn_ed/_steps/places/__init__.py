"""Find the places that an article names, and put them on the map."""
