"""Documents, gaps, edits, markers, line ends and files."""
