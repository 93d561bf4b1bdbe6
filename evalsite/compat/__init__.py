"""Keeps the names of a release importable after they have moved. Evalsite's own code uses none of it.

Each of the three top-level packages imports this one, so the hook is in place whichever is imported first.
"""

from evalsite.compat import hook, moved

hook.install(moved.MOVED)
