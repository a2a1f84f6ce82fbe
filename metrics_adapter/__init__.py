"""The server for the external and custom metrics APIs."""
