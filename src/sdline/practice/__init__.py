"""Practice material: made-up points with given summaries, and worksheets with a worked key."""
