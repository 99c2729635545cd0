"""The Language Server Protocol: translates to and from `ide`, and decides nothing."""
