"""What measured column runs show, as typed results."""
