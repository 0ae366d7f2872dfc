"""The built page, the bundled adapter and the calibrations."""
