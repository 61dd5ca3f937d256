"""From headers and typed cells to the glossary's quantities and units."""
