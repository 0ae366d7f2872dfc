"""What lies around a file: its project's settings, the files that it imports, and its history."""
