"""Forms read what a page sends. They change nothing: views hand their values to actions."""
