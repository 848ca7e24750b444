"""What to work on next: projects on a schedule, and work that people hand over.

`picking` asks the `sources` for plans. `assignments` makes a task of each, and holds it until its
turn. `running` then claims it on GitHub, starts it, watches it and reports how it ended. Owners
step in through `control`, and GitHub's webhook through `hooks`.
"""
