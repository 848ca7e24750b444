"""One-off and recurring reminders. Each waits as a job, and fires with no model."""
