"""The default detector: lift, meaning and HTM signals, read by sequence networks."""
