"""One module for each group of requests, each with a `register`."""
