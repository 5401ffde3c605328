"""Making many training examples, starts and empty pictures out of a few labelled photos."""
