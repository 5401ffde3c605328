"""What makes `ready:face`. See docs/reference/ready-models.md."""
