# The hooks run from `.venv`, which `.ci/run` makes, so Lobbi is judged by the code being committed.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: lobbi
        name: lobbi
        entry: .venv/bin/lobbi hook
        language: system
        pass_filenames: false
        always_run: true
        verbose: true
