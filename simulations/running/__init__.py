"""Running an experiment: its folder, its workers and its command line."""
