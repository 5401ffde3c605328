"""One decoder for each image format. Each imports its library, so only those in use load."""
