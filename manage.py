#!/usr/bin/env python
"""`evalsite`, from a checkout."""

from evalsite.cli import main

if __name__ == "__main__":
    main()
