"""Text, jobs and the three surfaces. Private: only the command and the routes are public."""
