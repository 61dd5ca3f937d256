"""What series without an equation show: ions, reuse, warmth, and one material against others."""
