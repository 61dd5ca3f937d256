"""From files to column runs. `reading.py` takes the steps in order."""
