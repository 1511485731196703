"""Fine-tune SmolVLM-256M on the easiest tasks, and measure it before and after on a fresh draw.

    pip install -e ".[data]" trl peft num2words
    python examples/finetune.py runs/finetune

The defaults suit two CPU cores: one frame a request, a few ticks an episode, and LoRA. They show
the way from an export to a score, and will not make a good Assistant. With a GPU, raise them all.
Set DTYPE=bfloat16 where the hardware has it.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import torch
from datasets import load_dataset
from peft import LoraConfig, PeftModel
from transformers import AutoModelForImageTextToText, AutoProcessor
from trl import SFTConfig, SFTTrainer

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
EASIEST = ["--suite", "home", "--level", "1", "--scenario", "best-buy", "--scenario", "top-up"]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@functools.cache
def load(adapter=None):
    dtype = os.environ.get("DTYPE", "float32")
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=dtype).to(DEVICE)
    processor = AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
    return PeftModel.from_pretrained(model, adapter) if adapter else model, processor


def agent(messages):
    """What `egoboard evaluate --agent` calls."""
    model, processor = load(os.environ.get("ADAPTER"))
    inputs = processor.apply_chat_template(
        [{"role": it["role"], "content": parts_of(it["content"])} for it in messages],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    ).to(DEVICE, model.dtype)
    tokens = model.generate(**inputs, max_new_tokens=40, do_sample=False)
    return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


def parts_of(content):
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [
        {"type": "image", "url": part["image_url"]["url"]} if "image_url" in part else part
        for part in content
    ]


def egoboard(*arguments, **environment):
    command = [sys.executable, "-m", "egoboard.cli", *map(str, arguments)]
    subprocess.run(command, check=True, cwd=Path(__file__).parent, env=os.environ | environment)


def train(data, adapter, steps):
    model, processor = load()
    trainer = SFTTrainer(
        model=model,
        processing_class=processor,
        train_dataset=load_dataset(str(data), split="train"),
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules=r".*text_model.*_proj"),
        args=SFTConfig(
            output_dir=str(adapter),
            max_steps=steps,
            per_device_train_batch_size=1,
            learning_rate=1e-3,
            max_length=None,  # cutting a request short would cut through an image
            use_cpu=DEVICE == "cpu",
            bf16=False,
            activation_checkpointing=False,
            logging_steps=5,
            save_steps=5,
            save_total_limit=1,
            report_to="none",
        ),
    )
    trainer.train(resume_from_checkpoint=any(adapter.glob("checkpoint-*")))
    trainer.save_model(str(adapter))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="run it again to carry on where it stopped")
    parser.add_argument("--episodes", type=int, default=10, help="to train on")
    parser.add_argument("--steps", type=int, default=25)
    parser.add_argument("--tasks", type=int, default=4, help="to measure on")
    parser.add_argument("--frames", type=int, default=1)
    parser.add_argument("--ticks", type=int, default=6)
    flags = parser.parse_args()
    out = flags.out.resolve()
    data, tasks, adapter = out / "data", out / "tasks", out / "adapter"

    export = ("data", "export", "--format", "sft", *EASIEST, "--frame-cap", flags.frames)
    egoboard(*export, "--count", flags.episodes, "--out", data)
    if not tasks.exists():
        egoboard(
            "tasks", "generate", *EASIEST, "--seed", 2026, "--count", flags.tasks, "--out", tasks
        )
    if not (adapter / "adapter_config.json").exists():
        train(data, adapter, flags.steps)

    lines = []
    for name, environment in (("before", {}), ("after", {"ADAPTER": str(adapter)})):
        limits = ("--assistant-frame-cap", flags.frames, "--max-ticks", flags.ticks)
        where = ("--suite", tasks, "--output-dir", out / name, "--resume")
        egoboard("evaluate", "--agent", "finetune:agent", *limits, *where, **environment)
        report = json.loads((out / name / "report.json").read_text())
        native, score = report["native_taskpack"], report["diagnosis"]["score"]
        passed = f"{native['passed_tasks']} of {native['scored_tasks']} passed"
        lines.append(f"{name}: {passed}, diagnosis score {score:.2f}")
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
