"""What the routers share: tokens, inputs, outputs and errors."""
