"""Every change of state. Each function is one transaction: authorise, lock, check, write, log, notify."""
