"""The controller's decisions, as pure functions. Times are seconds since the epoch, and are passed in."""
