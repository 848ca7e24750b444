"""Self-deployment. `records` and `source` run as the bot; `deployer` and its helpers, as root."""
