"""Isotherms, kinetics and thermodynamics, fitted to measured series."""
