"""The Gradio page and the server that carries it."""
