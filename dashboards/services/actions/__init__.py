"""The changes that people make, each with its checks. They take plain values, and raise a `Refusal`."""
