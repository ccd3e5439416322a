"""The command line: parse, call the library, hand over to a view."""
