"""JSON with a limit on nesting."""

from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

DEEPEST = 10


class JSONParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **named: Any) -> Any:
        too_deep = ParseError(f"The JSON is nested more than {DEEPEST} deep.")
        try:
            data = super().parse(*arguments, **named)
        except RecursionError:
            raise too_deep from None
        level = [data]
        for _ in range(DEEPEST + 1):
            nested = [value for value in level if isinstance(value, dict | list)]
            if not nested:
                return data
            level = [
                item for value in nested for item in (value.values() if isinstance(value, dict) else value)
            ]
        raise too_deep
