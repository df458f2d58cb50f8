"""Test episodes, their scores, and videos."""
