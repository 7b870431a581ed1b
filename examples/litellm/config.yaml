# With `mock_response`, LiteLLM answers by itself, so this runs with no key. Put your own models here.
model_list:
  - model_name: right
    litellm_params:
      model: openai/gpt-4o
      mock_response: '{"verdict": "supported", "premises": [{"holds": true, "stance": "supports"}]}'
  - model_name: wrong
    litellm_params:
      model: openai/gpt-4o
      mock_response: '{"verdict": "refuted", "premises": [{"holds": true, "stance": "supports"}]}'
guardrails:
  - guardrail_name: rulebound
    litellm_params:
      guardrail: rulebound.plugins.litellm.Guardrail
      mode: post_call
      default_on: true
      pack: claim
