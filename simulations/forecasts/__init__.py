"""What the experiments of the dissertation's chapter 3 share: classes under PG_Z, and their forecasts' scores."""
