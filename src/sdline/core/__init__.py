"""Summaries and all that follows from them. No dataframe, plotting or CLI library is used here."""
