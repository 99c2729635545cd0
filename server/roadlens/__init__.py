"""Language server, command and library for driving scenarios and maps."""
