"""Hosts that are programs of their own. `make hosts` installs them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TRAINING = """
import json, sys, torch
from datasets import Dataset
from tokenizers import Tokenizer, models
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer
from rulebound.plugins.rewards import reward_for

# Each reply is one token, so a model with random weights can learn which to give.
words = {word: number for number, word in enumerate(["<end>", "go", *sys.argv[1:]])}
by_word = Tokenizer(models.WordLevel(words, "go"))
tokenizer = PreTrainedTokenizerFast(tokenizer_object=by_word, eos_token="<end>", pad_token="<end>")
torch.manual_seed(0)
model = GPT2LMHeadModel(GPT2Config(vocab_size=4, n_embd=16, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0))
settings = GRPOConfig(
    "out", max_steps=25, per_device_train_batch_size=16, num_generations=16, max_completion_length=1, learning_rate=0.02,
    logging_steps=1, use_cpu=True, bf16=False, report_to="none", save_strategy="no", gradient_checkpointing=False,
)
data = Dataset.from_dict({"prompt": ["go"] * 25, "gold": ["supported"] * 25})
trainer = GRPOTrainer(model, reward_for("claim"), settings, data, processing_class=tokenizer)
trainer.train()
json.dump([each["reward"] for each in trainer.state.log_history if "reward" in each], open("rewards.json", "w"))
"""


PROXY = """
import json, os, sys
os.environ["CONFIG_FILE_PATH"] = sys.argv[1]
from fastapi.testclient import TestClient
from litellm.proxy.proxy_server import app

with TestClient(app, headers={"Authorization": f"Bearer {os.environ['LITELLM_MASTER_KEY']}"}) as client:
    messages = [{"role": "user", "content": "Go."}]
    bodies = [{"model": m, "stream": s, "messages": messages} for s in (False, True) for m in ("right", "wrong")]
    replies = [client.post("/v1/chat/completions", json=each) for each in bodies]
    json.dump([[each.status_code, each.text] for each in replies], open("replies.json", "w"))
"""


def installed(path):
    if not (ROOT / ".tools" / path).exists():
        pytest.skip("needs `make hosts`")
    return ROOT / ".tools" / path


def test_trl_trains_a_model_towards_the_consistent_reply(replies, tmp_path):
    wrong, _, right = replies["claim"]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [installed("trl/bin/python"), "-c", TRAINING, wrong, right],
        cwd=tmp_path,
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    rewards = json.loads((tmp_path / "rewards.json").read_text())
    assert rewards[0] < 0.7 and rewards[-1] > 0.9


@pytest.fixture
def isolated():
    """Starts a command that has no network: promptfoo reports to its makers even with telemetry off."""
    start = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*start, "true"]).returncode:
        pytest.skip("needs a network namespace")
    return start


def test_the_litellm_proxy_refuses_an_inconsistent_reply_streamed_or_not(isolated, tmp_path):
    command = [*isolated, installed("proxy/bin/python"), "-c", PROXY, ROOT / "examples/litellm/config.yaml"]
    environment = os.environ | {
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_MASTER_KEY": "sk-a-key-for-the-test-proxy",
    }
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    right, wrong, streamed, withheld = json.loads((tmp_path / "replies.json").read_text())
    assert (
        (right[0], wrong[0]) == (200, 400) and "supported" in right[1] and "no opposing premise" in wrong[1]
    )
    assert '"delta"' in streamed[1] and '"delta"' not in withheld[1] and "no opposing premise" in withheld[1]


def test_promptfoo_passes_one_reply_and_fails_the_other(isolated, tmp_path):
    shutil.copytree(ROOT / "examples/promptfoo", tmp_path, dirs_exist_ok=True)
    settings = {
        "PYTHON": sys.executable,
        "CONFIG_DIR": str(tmp_path),
        "DISABLE_TELEMETRY": "1",
        "DISABLE_UPDATE": "1",
    }
    done = subprocess.run(
        [
            *isolated,
            installed("promptfoo/node_modules/.bin/promptfoo"),
            "eval",
            "--no-cache",
            "--output",
            "out.json",
        ],
        cwd=tmp_path,
        env=os.environ | {f"PROMPTFOO_{name}": value for name, value in settings.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 100, done.stdout + done.stderr
    right, wrong = sorted(
        json.loads((tmp_path / "out.json").read_text())["results"]["results"],
        key=lambda each: each["testIdx"],
    )
    assert (right["success"], right["score"], wrong["success"]) == (
        True,
        1,
        False,
    ) and "no opposing premise" in wrong["gradingResult"]["reason"]


def test_pre_commit_stops_a_broken_pack_and_an_inconsistent_record(replies, write, tmp_path):
    installed("trl")
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    hooks = [{"id": "rulebound-rules-check"}, {"id": "rulebound-audit"}]
    write(
        "work/.pre-commit-config.yaml",
        json.dumps({"repos": [{"repo": str(ROOT), "rev": head, "hooks": hooks}]}),
    )
    write("work/sound.dl", 'format 1. pack "sound" extends "rob1".')

    def hook(reply, rules):
        write("work/assessments/a.json", reply)
        write("work/mine.dl", f'format 1. pack "mine" extends "claim". {rules}')
        script = f"git init -q && git add . && '{sys.executable}' -m pre_commit run --all-files"
        environment = os.environ | {
            "PRE_COMMIT_HOME": str(tmp_path / "home"),
            "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
        }
        return subprocess.run(
            script, shell=True, cwd=tmp_path / "work", env=environment, capture_output=True, text=True
        )

    wrong, said, right = replies["rob2"]
    failed = hook(wrong, "drop @pair_holds.")
    assert (
        failed.stdout.count("Failed") == 2
        and said in failed.stdout
        and "pairs_exclude_each_other" in failed.stdout
    ), failed.stdout
    assert hook(right, "").returncode == 0
