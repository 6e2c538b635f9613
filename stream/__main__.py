"""`python -m textseam.stream` is the `textseam` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="textseam")
