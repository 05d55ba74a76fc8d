"""Export, predict and import: clusters on their way out of a study, and into one."""
