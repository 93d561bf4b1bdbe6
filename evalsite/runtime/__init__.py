"""Runs the site: the web server, the workers, their process locks and their clean-up."""
