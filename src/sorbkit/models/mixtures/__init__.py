"""How co-solutes change a solute's uptake: by theory, and as far as measured mixtures depart from it."""
