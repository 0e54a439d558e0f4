"""A small installation of each release, as its backup. `python -m tests.releases` adds this release's."""
