# yaml-language-server: $schema=../../../docs/schema/rules.json
# An issue labelled gugabobo:queued goes to the repository's first agent, unless a route fits.
routes:
  - label: question
    agent: reviewer
    instructions: Answer the question from the code. Change nothing.
