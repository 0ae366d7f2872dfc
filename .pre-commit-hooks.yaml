# Serial, because each process would load the models again.
- id: lacuna-proofread
  name: lacuna proofread
  description: Fails if Lacuna would mend a slip in prose or comments.
  entry: lacuna proofread --check --diff --skip-unsuitable
  language: python
  types: [text]
  require_serial: true

- id: lacuna-doc
  name: lacuna doc
  description: Fails if a docstring is missing, and says where.
  entry: lacuna doc --missing --skip-unsuitable
  language: python
  types_or: [python, javascript, jsx, ts, tsx, go, rust, java, c, c++, c#, ruby, php, kotlin, shell, sql]
  require_serial: true
