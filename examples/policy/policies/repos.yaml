# yaml-language-server: $schema=../../../docs/schema/rules.json
repos:
  acme/web:
    agents: [engineer, reviewer]
  acme/api:
    agents: [engineer, reviewer]
    required_checks: [test]
