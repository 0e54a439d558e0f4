"""Functions for a computing child, which imports them without Django."""

import os


def halve(number, progress):
    progress(0.5)
    return number / 2, os.getpid()


def die(progress):
    os._exit(1)
