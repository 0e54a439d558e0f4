from tests.fixtures import *  # noqa: F403
from tests.world import world  # noqa: F401
