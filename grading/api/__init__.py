"""The REST API. It offers what the pages do, through the same actions and the same rights."""
