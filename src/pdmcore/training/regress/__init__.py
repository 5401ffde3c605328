"""The regressions and classifiers. They work on arrays, and know nothing of images."""
