"""Results as people see them. Only this layer rounds."""
