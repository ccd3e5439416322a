"""A module per output format, each with `lay_out(document) -> str`. Users' text stays text."""
