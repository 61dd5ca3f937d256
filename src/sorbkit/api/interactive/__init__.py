"""What only an interactive front needs: a folder of things to come back to, previews, live curves and assay lists."""
