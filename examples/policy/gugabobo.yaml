# yaml-language-server: $schema=../../docs/schema/rules.json
# A starter policy. Copy this folder, put your repositories in place of acme/web and acme/api,
# and set GUGABOBO_POLICY to it. docs/policy.md explains each key.
reporting: normal
cancel_on_close: true
