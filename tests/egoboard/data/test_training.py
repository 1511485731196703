"""TRL's own trainers take steps on the exports, just as they are written."""

import math
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.training, pytest.mark.timeout(1800)]

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def exported(out, name):
    from datasets import load_dataset

    flags = f"--format {name} --suite home --scenario best-buy --level 1 --count 2 --frame-cap 1"
    command = [sys.executable, "-m", "egoboard.cli", "data", "export", "--out", out]
    subprocess.run([*command, *flags.split()], check=True)
    return load_dataset(str(out), cache_dir=str(out.parent / "cache"))["train"]


@pytest.mark.parametrize(("name", "kind"), [("sft", "SFT"), ("preference", "DPO")])
def test_a_trainer_takes_steps_that_change_the_model(tmp_path, name, kind):
    import torch
    import trl
    from peft import LoraConfig
    from transformers import AutoModelForImageTextToText, AutoProcessor

    rows = exported(tmp_path / name, name)
    assert rows[0]["images"][0].size[0] == 512
    arguments = getattr(trl, f"{kind}Config")(
        output_dir=str(tmp_path / "model"),
        max_steps=2,
        per_device_train_batch_size=1,
        learning_rate=1e-3,
        max_length=None,
        use_cpu=True,
        bf16=False,
        activation_checkpointing=False,
        save_strategy="no",
        report_to="none",
    )
    trainer = getattr(trl, f"{kind}Trainer")(
        model=AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.float32),
        args=arguments,
        train_dataset=rows,
        processing_class=AutoProcessor.from_pretrained(MODEL, do_image_splitting=False),
        peft_config=LoraConfig(target_modules=r".*text_model.*\.(q|v)_proj"),
    )
    result = trainer.train()
    assert result.global_step == 2 and 0 < result.training_loss < math.inf
    # LoRA's second matrices start at zero.
    assert any(it.any() for name, it in trainer.model.named_parameters() if "lora_B" in name)


def test_rewards_open_with_their_images(tmp_path):
    row = exported(tmp_path / "rewards", "rewards")[0]
    assert row["images"][0].format == "JPEG" and set(row["rewards"]) == set(row["grades"])
