"""A metric of the pods of an Autoscaler's own target."""
