"""Long random runs, outside CI. What they find is kept as tests."""
