"""The app's addresses."""
