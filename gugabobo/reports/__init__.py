"""What the work cost and whether it paid off: outcomes, figures, the digest and the export."""
