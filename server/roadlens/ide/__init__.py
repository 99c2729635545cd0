"""The workspace and every editor feature, as plain data. Knows no protocol."""
