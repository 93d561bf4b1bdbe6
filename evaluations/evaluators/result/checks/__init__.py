"""The checks behind the audit, the success criteria and the six scores."""
