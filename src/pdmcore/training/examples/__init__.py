"""What training learns from: the labelled pictures, and their augmentations."""
