"""What the bot keeps of a conversation, and what of it a turn gets to see."""
