"""The adapter for PyTorch's nested tensors in the jagged layout."""
