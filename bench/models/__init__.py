"""Fuzzes tiny models of Hugging Face Transformers, and checks each verdict in plain PyTorch."""
