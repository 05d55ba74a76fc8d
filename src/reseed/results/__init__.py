"""What becomes of a study: its report, its exported clusters and its model for new samples.

These bring the store and the data together again, which the tables and the page never do.
"""
