"""The real processes at work, while they are killed and frozen and every service misbehaves."""
