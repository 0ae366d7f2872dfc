"""A job and a language, each as the one file that adds it."""
