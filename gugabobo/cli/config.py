import typer

from gugabobo.cli.policy import sync

app = typer.Typer()
app.command()(sync)
