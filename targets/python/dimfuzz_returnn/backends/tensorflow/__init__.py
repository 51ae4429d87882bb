"""RETURNN on TensorFlow, in graph mode: a graph is built without any sizes, and then run on a case's values."""

import os

# TensorFlow reads these as it is imported. By default it uses oneDNN on some processors, so findings would
# differ between machines.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

from .backend import TensorFlow

BACKEND = TensorFlow()
