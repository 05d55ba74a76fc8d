"""Lists of names on the command line, which must stay text: a class may be called 007."""

import re

NAME = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+?))\s*(?:,|$)""")


def split_names(value: str) -> list[str]:
    """From `a`, `a,b` or `[a,'b, c']`."""
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return list(dict.fromkeys("".join(groups) for groups in NAME.findall(inner)))
