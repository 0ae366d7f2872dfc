"""The languages that Lacuna knows."""
