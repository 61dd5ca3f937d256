"""What only an interactive front needs: live curves, and a folder of runs, uploads and jobs."""
