"""Designed experiments at the bench: the run sheet beforehand, and confirmation runs afterwards."""
