"""The routes. The only package that imports FastAPI."""
