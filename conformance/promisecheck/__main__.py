"""`python -m promisecheck`."""

from promisecheck.cli import main

main(prog_name="promisecheck")
