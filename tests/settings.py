from grading.settings.offline import *  # noqa: F403
