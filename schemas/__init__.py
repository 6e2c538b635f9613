"""Message types, their limits, and the schemas made from them."""
