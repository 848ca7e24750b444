from gugabobo.chat.commands.command import Command

COMMANDS: list[Command] = []
