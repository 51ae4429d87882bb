"""RETURNN on TensorFlow: a graph is built without any lengths, and then run on the values of a case."""

import os

# TensorFlow reads these as it is imported. By default it uses oneDNN on some processors, so findings would
# differ between machines.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

from .backend import TensorFlow

BACKEND = TensorFlow()
