"""One denoising loop, its policies, and the three kinds of writing that use it."""
