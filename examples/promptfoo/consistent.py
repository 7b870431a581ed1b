from rulebound.plugins.promptfoo import get_assert

__all__ = ["get_assert"]
