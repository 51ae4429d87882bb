"""Checks a model against itself on each sequence alone. docs/architecture.md has a tour."""
