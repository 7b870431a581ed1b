# The provider `echo` gives back its prompt, so this runs with no model and no key.
# Put your own prompt and provider here. The second reply is wrong on purpose.
prompts:
  - "{{reply}}"
providers:
  - echo
defaultTest:
  assert:
    - type: python
      value: file://consistent.py
      config:
        rules: claim
tests:
  - description: The verdict follows
    vars:
      reply: >-
        {"claim": "Zinc shortens colds.", "verdict": "supported",
         "premises": [{"text": "Trials found shorter colds.", "holds": true, "stance": "supports"}]}
  - description: The verdict does not follow
    vars:
      reply: >-
        {"claim": "Zinc shortens colds.", "verdict": "refuted",
         "premises": [{"text": "Trials found shorter colds.", "holds": true, "stance": "supports"}]}
