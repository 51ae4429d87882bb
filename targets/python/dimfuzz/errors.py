import traceback


class BadInput(ValueError):
    """Something that the user gave is wrong. The command prints the message, and exits with status 2."""


def in_one_line(error: BaseException) -> str:
    """Such as "KeyError: 'x'"."""
    message = str(error).strip().partition("\n")[0][:300]
    return (
        f"{type(error).__name__}: {message}"
        if message
        else traceback.format_exception_only(error)[-1].strip()
    )
