"""The `roadlens` command, one module for each subcommand."""
