# A score is of the whole project, so the hooks take no file names and run on every commit, one
# that only deletes included. Without `verbose` pre-commit would hide a passing hook's annotations.
- id: lobbi
  name: lobbi
  description: All six phases, in one process.
  entry: lobbi hook
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-health
  name: lobbi-health
  description: The health phase alone.
  entry: lobbi hook health
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-patterns
  name: lobbi-patterns
  description: The patterns phase alone.
  entry: lobbi hook patterns
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-tests
  name: lobbi-tests
  description: The tests phase alone.
  entry: lobbi hook tests
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-security
  name: lobbi-security
  description: The security phase alone.
  entry: lobbi hook security
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-ux
  name: lobbi-ux
  description: The ux phase alone.
  entry: lobbi hook ux
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: lobbi-performance
  name: lobbi-performance
  description: The performance phase alone.
  entry: lobbi hook performance
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
