"""Works with text of any origin: decoding, Markdown, sentences, negation and wording. No Django."""
