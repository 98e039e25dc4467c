"""What the client raises."""


class WhatifError(Exception):
    """A refusal or a failure. Its message names the cause and, where there is one, the fix."""

    def __init__(self, message: str, code: str = "invalid_input", field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        """As the API gives it, such as `not_found`, `conflict` or `unavailable`."""
        self.field = field
        """The part of the request that is at fault, if one is."""
