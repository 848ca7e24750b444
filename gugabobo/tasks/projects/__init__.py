"""What to work on next: projects on a schedule, and work that people hand over."""
