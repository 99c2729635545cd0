"""Text, ranges, findings and files: what every format needs. Knows no format."""
