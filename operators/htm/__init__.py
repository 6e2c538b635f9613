"""Hierarchical temporal memory, after Hawkins et al., Biological and Machine Intelligence."""
