"""From a search for work to a task, a card for the owners, or a reply that says why not."""
