# yaml-language-server: $schema=../../../docs/schema/agent.json
name: Reviewer
description: Reads a change and says what could go wrong.
skills: [code-review]
allowed_repos: [acme/web, acme/api]
allowed_operations: [comment]
