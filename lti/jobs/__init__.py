"""Background work: all of it talks to a platform."""
