"""Hernández-González and Herrera's study of an instructor who checks peer grades one test at a time."""
