"""The pages. Each reads, or hands a form's values to an action."""
