"""Tests that drive Ruby, JavaScript and Vala from Python, where NumPy has the right answers."""
