"""Policies and tables as files: finding and reading them, trusting a project's, and editing the person's own."""
