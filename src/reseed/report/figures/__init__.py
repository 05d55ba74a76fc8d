"""The report's figures, by topic. A function returns None when it has nothing to draw."""
