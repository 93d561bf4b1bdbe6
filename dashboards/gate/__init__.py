"""Whether a build may go on: which runs count, what they must meet, and how the answer is written."""
