"""What training adds to a model, and the file that holds it."""
