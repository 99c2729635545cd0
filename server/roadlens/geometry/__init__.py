"""Poses, curves and projections. Knows no file format."""
