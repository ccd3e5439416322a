"""Does a line belong? Checks that go back to the points, and models on a log scale."""
