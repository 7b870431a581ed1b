- id: rulebound-rules-check
  name: prove rule packs
  entry: rulebound rules check
  language: python
  files: \.dl$
  require_serial: true
- id: rulebound-audit
  name: audit records
  description: Set `files` to where your records are, if not in a folder named assessments.
  entry: rulebound audit --profile strict
  language: python
  files: (^|/)assessments/.*\.(jsonl?|csv|tsv|xls[xm])$
  require_serial: true
