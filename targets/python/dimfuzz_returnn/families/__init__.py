"""One module for each family of ops that needs one. Each defines `FAMILY`."""
