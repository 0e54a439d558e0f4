"""What the `crowd` command prints and saves."""
