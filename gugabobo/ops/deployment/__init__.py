"""Self-deployment. `records` and `source` run as the bot; the other modules run as root."""
