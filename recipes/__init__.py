"""What makes the ready models from their public sources. See docs/ready-models.md."""
