"""Worksheets and their keys as whole documents, ready to print or to import."""
