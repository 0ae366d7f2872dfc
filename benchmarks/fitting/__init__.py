"""What `benchmarks.calibrate` can fit. Each module adds its options, and gives the parts that it has fitted."""
