"""Models of uptake. `uptake.UptakeModel` is the one face that the other packages see."""
