"""Times every route, page and command. See `python -m benchmarks.wide --help`."""
