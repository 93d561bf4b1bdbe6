"""The criteria that ask how a skill is written."""
