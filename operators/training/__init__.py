"""Building a model folder from corpora."""
