"""From tasks to drafts: by denoising a canvas, or from left to right."""
