"""The jobs of GitHub Actions."""
