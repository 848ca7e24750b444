# yaml-language-server: $schema=../../../docs/schema/rules.json
triggers:
  - pattern: "@engineer"
    agent: engineer
    action: run_issue
  - pattern: "@reviewer review"
    agent: reviewer
    action: review_pr
