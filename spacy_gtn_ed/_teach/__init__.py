"""Teach a detector new event types from a few sentences."""
