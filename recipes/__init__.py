"""What makes the ready models from their public sources. See docs/guides/contribute.md."""
