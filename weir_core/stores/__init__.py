"""Credentials that no watch brings: those in secret stores, and ServiceAccounts' tokens."""
