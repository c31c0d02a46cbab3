"""Trained models and their file."""
