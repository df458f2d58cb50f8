"""The error that commands print as a plain message."""


class UsageError(ValueError):
    """The user's input cannot work. The message names the cause and the cure."""
