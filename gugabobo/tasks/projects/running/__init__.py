"""An assigned task from its claim to its result. The work itself is `fix`'s or `review`'s."""
