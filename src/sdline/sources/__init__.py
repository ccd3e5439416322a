"""Arrays, frames, files and papers' tables: each ends in a `Summary`."""
