"""Background work: `runner` keeps the jobs, `computing` does their arithmetic, the rest are their kinds."""
