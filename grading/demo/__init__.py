"""The simulated course that `serve --demo` shows."""
