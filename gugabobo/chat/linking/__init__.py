"""Making one person of two accounts, on proof of control over both private chats."""
