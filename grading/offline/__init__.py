"""The commands that need no database and no server."""
