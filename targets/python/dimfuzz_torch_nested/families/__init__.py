"""One module for each family of ops. Each defines `FAMILY`."""
