"""Glossary, units, ions and equations: pure functions."""
