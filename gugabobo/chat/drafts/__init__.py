"""An owner tool with an outside effect only makes a draft. Code shows it; the owner decides."""
