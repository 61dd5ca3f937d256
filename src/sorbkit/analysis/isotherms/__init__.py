"""Each material's isotherm and rate as the model has them, and the properties that go with them."""
