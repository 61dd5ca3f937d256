"""What `design` and `surface` say, and the page of a surface's confirmation runs."""
