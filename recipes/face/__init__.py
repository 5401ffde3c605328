"""What makes `ready:face`. See docs/ready-face.md."""
