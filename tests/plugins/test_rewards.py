import json

import pytest

from rulebound import InputError
from rulebound.plugins.rewards import reward_for
from tests.reference import record

SOUND = record()
SOURCE = "Envelopes were sealed. Nobody was lost."


def changed(answers=(), judgements=(), **more):
    return json.dumps(
        SOUND
        | {"answers": SOUND["answers"] | dict(answers), "judgements": SOUND["judgements"] | dict(judgements)}
        | more
    )


@pytest.mark.parametrize(
    ("pack", "nothing"),
    [
        *(
            ("rob2", each)
            for each in (
                "",
                "I cannot say.",
                "{}",
                changed()[:-9],
                changed(dict.fromkeys(SOUND["answers"], "NA")),
                None,
                [],
            )
        ),
        ("rob2", json.dumps({"judgements": SOUND["judgements"], "rules": "rob2-cluster"})),
        ("claim", '{"verdict": "unknown", "premises": [{"holds": null}]}'),
        ("claim", '{"verdict": "supported", "premises": []}'),
        ("qa", '{"answer": "anything"}'),
    ],
)
def test_saying_nothing_scores_lowest(pack, nothing):
    assert reward_for(pack)(prompts=["p"], completions=[nothing], trainer_state=None) == [0]


def test_the_reward_falls_with_each_level_that_fails():
    texts = [
        changed(),
        changed({"1.2": "N"}),
        changed({"1.2": "N", "2.3": "Y"}),
        changed({"1.2": "N", "2.3": "Y"}, {"overall": "high"}),
        json.dumps({"answers": {"1.1": "Y"}}),
    ]
    rewards = reward_for()(completions=[[{"role": "assistant", "content": each}] for each in texts])
    assert rewards == sorted(set(rewards), reverse=True) and rewards[0] == 1 and rewards[-1] > 0


def test_gold_and_quotes_stop_one_consistent_reply_from_winning_everywhere():
    gold = changed({"1.2": "N"}, {"D1": "high", "overall": "high"})
    evidence = {domain: {"quotes": ["Envelopes were sealed"]} for domain in ("D1", "D2", "D3", "D4", "D5")}
    invented = {domain: {"quotes": ["Dice were thrown twice"]} for domain in evidence}
    true = json.loads(gold)
    texts = [
        json.dumps(true | {"evidence": evidence}),
        changed(evidence=evidence),
        changed(evidence=evidence, meta={"scored": ["D2"]}),
        json.dumps(true | {"evidence": invented}),
    ]
    best, generic, narrowed, unfounded = reward_for()(completions=texts, gold=[gold] * 4, source=[SOURCE] * 4)
    assert best == 1 > generic == narrowed > unfounded
    with pytest.raises(InputError, match="gold"):
        reward_for()(completions=texts[:1], gold=["high"])


def test_claims_and_answers_are_held_to_their_gold(replies):
    assert reward_for("claim")(completions=[replies["claim"][2]] * 2, gold=["supported", "refuted"]) == [
        1,
        0.7,
    ]
    assert reward_for("qa")(completions=[replies["qa"][2]] * 2, gold=[["Pyrexia"], ["chill"]]) == [1, 0.55]


def test_a_source_column_is_never_read_as_a_path(write):
    reply = changed(evidence={"D1": {"quotes": ["Envelopes were sealed"]}})
    by_path, by_text = reward_for()(completions=[reply] * 2, source=[str(write("trial.txt", SOURCE)), SOURCE])
    assert by_path < by_text
