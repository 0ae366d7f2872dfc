"""One module for each kind of checkpoint that implements `Denoiser`."""
