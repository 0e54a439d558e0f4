"""What an operator needs: checks, limits, logs, metrics, backups and personal data."""
