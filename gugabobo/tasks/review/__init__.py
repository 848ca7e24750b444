"""Reviews of pull requests and of local branches.

`reviewer` turns any `Source` of a change into an `Outcome`: `plan` chooses what is read, `batches`
and `prompts` put it to the model through `questions`, and `findings` checks the answers.

On GitHub, `scan` finds what is due and `runs` enqueues it. `pull` is the job, which recalls its
`history` and the maintainers' `dismissals`, and ends in `posting`.
"""
