"""From the mentions of events in an article to its incidents."""
