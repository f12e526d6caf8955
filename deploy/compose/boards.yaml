# The pool's boards: see docs/boards.md. Running workers take up a change.
boards:
  main:
    url: http://practice-board:8700
