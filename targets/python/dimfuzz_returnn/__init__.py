"""RETURNN's frontend on its PyTorch backend, as a dimfuzz target."""
