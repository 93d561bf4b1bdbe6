"""Carries out a contract's steps in order, and confirms what they wrote."""
