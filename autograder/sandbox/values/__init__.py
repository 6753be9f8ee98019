"""How values come back from code under test: as plain data, or as handles."""
