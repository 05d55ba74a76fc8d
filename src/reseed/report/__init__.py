"""Tables as the user sees them: in the terminal, as files and as a page."""

from reseed.report.build import build

__all__ = ["build"]
