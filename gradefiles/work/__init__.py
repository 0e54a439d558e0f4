"""The copy of a student's file that reviewers get: the same work, without what says who made it."""

from gradefiles.work.anonymising import ACCEPTED, anonymise, render_page
from gradefiles.work.clean_file import CleanFile
from gradefiles.work.confinement import warm_up
from gradefiles.work.limits import MAX_FILE_BYTES

__all__ = ["ACCEPTED", "MAX_FILE_BYTES", "CleanFile", "anonymise", "render_page", "warm_up"]
