"""How operators become kernel calls."""
