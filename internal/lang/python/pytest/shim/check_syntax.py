"""Prints the line and the message of a file's syntax error, if it has one."""

import sys

with open(sys.argv[1], "rb") as file:
    try:
        compile(file.read(), "checked", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        print(getattr(error, "lineno", None) or 1, getattr(error, "msg", error))
