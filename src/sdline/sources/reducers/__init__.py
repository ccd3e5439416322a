"""Each reducer turns one block of complete pairs into `Moments`."""
