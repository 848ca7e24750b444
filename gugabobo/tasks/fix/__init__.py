"""The coding pipeline. `improvements` starts a task, and `running` takes it to its end."""
