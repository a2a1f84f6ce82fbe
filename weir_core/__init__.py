"""What both servers need: resource models, quantities, selectors and clients."""
