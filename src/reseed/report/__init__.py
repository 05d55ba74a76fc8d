"""A `StudyResult` as the user sees it: in the terminal, as files, as a page and in a notebook."""
