"""What the figures share: the style, the frame, the points and the placing of labels."""
