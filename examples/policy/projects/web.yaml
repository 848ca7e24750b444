# yaml-language-server: $schema=../../../docs/schema/project.json
# Each hour, one task: a firing alert, or else a labelled item, or else a suggestion.
repo: acme/web
schedule: "0 * * * *"
agent: engineer
max_turns: 40
timeout_seconds: 900
budget_usd: 2
grant: [comment]
sources:
  - type: grafana-alerts
    grant: [comment, open-pr]
  - type: gh-label
    labels:
      - label: ai-dev
        grant: [comment, open-pr]
        done_label: ai-dev-done
      - ai-analysis
      - ai-review
    authors:
      - author: dependabot[bot]
        model: claude-haiku-4-5
        instructions: Say whether this update is safe to merge, and why.
  - type: proactive-improvement
    model: claude-haiku-4-5
    targets: [security-review, test-coverage-review, scan-todos]
    strategy: harness-random
    max_open_suggestions: 3
    output: open-pr
    grant: [comment, open-pr]
