"""Text from a user, a file or another system, made fit to show."""


def printable(text: str) -> str:
    """With each line break, escape code and other hidden character written out, like `\\n`. Twice changes no more."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
