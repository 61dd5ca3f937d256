"""The page, the text and the JSON of `treat`."""
