"""`python -m lobbi_hooks` is the `lobbi` command."""

from lobbi_hooks.cli.main import run

if __name__ == "__main__":
    run()
