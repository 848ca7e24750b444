"""The text of a file that someone sent: plain text, a PDF or an Office file."""
