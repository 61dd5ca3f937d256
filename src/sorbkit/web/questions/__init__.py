"""Every job of the command line, as a form and the `api` call that answers it."""
