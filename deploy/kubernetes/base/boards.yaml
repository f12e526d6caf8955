# The pool's boards: see docs/boards.md. Running workers take up a change.
boards:
  # A board without a url takes BOARDPOOL_BOARD.
  main: {}
  # forge:
  #   url: https://git.example
  #   profile: gitea
  #   vars: {owner: acme, repo: api}
  #   account: acme-bot
  #   secrets_file: forge.json    # a key of the Secret boardpool-secrets
