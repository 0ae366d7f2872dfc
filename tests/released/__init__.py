"""What the user docs promise, seen from outside.

A release may add commands, flags, routes and fields, and reword any message, so nothing here imports Lacuna itself.
"""

GAP = "The [[gap:3]] sat down.\n"
PROSE = "I recieve letters.\nThe old cat ate teh fish.\n"
CODE = "def add():\n    x += 1\n\n\ndef half(n):\n    n /= 2\n"
TRACEBACK = 'Traceback (most recent call last):\n  File "code.py", line 6, in half\n    n /= 2\nTypeError\n'
CORPUS = "".join(f"def scale_{n}(values):\n    return [value * {n} for value in values]\n\n\n" for n in range(60))


def outcome(reply):
    """A reply without the time that it took."""
    return reply | {"stats": reply["stats"] | {"seconds": 0}}


def places(reply):
    """Where in the text a job changed or doubted something."""
    return [found["start"] for name in ("edits", "suggestions", "heat") for found in reply.get(name, [])]
