"""What the experiments of the dissertation's chapter 4 share."""
