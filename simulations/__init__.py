"""The agent-based model of peer assessment, and experiments on it. Nothing here needs a database."""
