"""`python -m verify.pdf BUILD`: short for `python -m verify --build BUILD pdf`."""

import sys

from verify import __main__ as command


def main(argv: list[str] | None = None) -> int:
    return command.main(["--build", *(argv or sys.argv[1:]), "pdf"])


if __name__ == "__main__":
    sys.exit(main())
