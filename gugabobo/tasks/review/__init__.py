"""Reviews of pull requests and of local branches.

`reviewer` turns any `Source` of a change into an `Outcome`. `scan`, `pull` and `posting` do that
for GitHub as jobs, which `runs` enqueues.
"""
