"""`weir forecast`: predicting a signal from its past."""
