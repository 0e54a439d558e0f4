"""How much a file may hold. 400,000 reviews of 5 criteria each fit within every limit."""

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 600_000_000
MAX_ROWS = 3_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 30_000_000
MAX_CELL_LENGTH = 100_000
MAX_ID_LENGTH = 200
