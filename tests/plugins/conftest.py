import json

import pytest

from tests.reference import record


@pytest.fixture
def replies():
    """By pack: a reply whose logic fails, a word of the feedback on it, and a consistent one."""
    sound = {key: record()[key] for key in ("answers", "judgements")}
    claim = {
        "claim": "C.",
        "premises": [{"id": "p1", "text": "P.", "holds": True, "stance": "supports"}],
        "verdict": "supported",
    }
    answer = {"question": "Q?", "snippets": [{"text": "She had a fever."}], "answer": "pyrexia"}
    found = {
        "rob2": (sound | {"answers": sound["answers"] | {"1.2": "N"}}, "Domain 1 is judged", sound),
        "claim": (claim | {"verdict": "refuted"}, "no opposing premise", claim),
        "qa": (answer | {"answer": "seizure"}, "none of the snippets", answer),
    }
    return {
        pack: (json.dumps(wrong), said, json.dumps(right)) for pack, (wrong, said, right) in found.items()
    }
