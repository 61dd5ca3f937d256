"""The equations of a packed bed, solved by finite volumes and implicit steps."""
