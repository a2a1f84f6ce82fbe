"""Whether what a Connection or a scaler refers to is there."""
