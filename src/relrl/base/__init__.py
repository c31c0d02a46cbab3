"""Plumbing that every layer may use: errors, options, files, time limits and compilation."""
