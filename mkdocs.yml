site_name: rulebound
site_description: A rule engine and symbolic verifier
use_directory_urls: false
theme:
  name: material
  font: false
  palette:
    primary: white
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
extra_css: [site.css]
nav:
  - A first audit: index.md
  - Start here:
      - Reviewers: reviewers.md
      - Researchers: researchers.md
      - Rule authors: tutorial.md
      - Engineers: plugins.md
  - Assessments:
      - The workspace: workspace.md
      - Auditing: audit.md
      - Inputs: inputs.md
      - Layouts and maps: layouts.md
      - Evidence and gold: evidence.md
      - Reports: reports.md
      - Models in the loop: models.md
  - Claims and questions:
      - The ontology: ontology.md
      - Claims: claims.md
      - Answers: answers.md
      - BioASQ: bioasq.md
      - Multi-hop: multihop.md
  - Running it:
      - Servers: servers.md
      - Scale: scale.md
  - Reference:
      - Findings: findings.md
      - The rule language: language.md
      - Instruments: instruments.md
      - Numbers, dates, lists and concepts: numbers.md
      - Documents of your own shape: documents.md
      - Proofs and conformance: proofs.md
      - Python API: api.md
      - Figures: figures.md
      - Limits: limits.md
      - Developing: developing.md
