"""gugabobo: a companion on Telegram and QQ that looks after a GitHub organisation."""
