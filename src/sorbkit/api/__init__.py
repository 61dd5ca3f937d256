"""The jobs as plain functions, and Model."""
