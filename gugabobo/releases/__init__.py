"""From a pull request's card to its merge. Nothing merges but what an owner was shown."""
