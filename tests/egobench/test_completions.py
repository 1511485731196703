import pytest
from hypothesis import given
from hypothesis import strategies as st

from egobench.completions import answer_of, read_completion

DOUBT = "Is it time? Perhaps $interrupt$Stop! No."
BAR = "\N{FULLWIDTH VERTICAL LINE}"
FORMS = {
    "qwen3": "<think>\n{thought}\n</think>\n\n{answer}<|im_end|>",
    "qwen3, not thinking": "<think>\n\n</think>\n\n{answer}",
    "qwen3-vl-thinking": "{thought}\n</think>\n\n{answer}",
    "glm-4.1v": "<think>{thought}</think><answer><|begin_of_box|>{answer}<|end_of_box|></answer>",
    "glm-4.5v": "\n<think>{thought}</think>\n<|begin_of_box|>{answer}<|end_of_box|><|user|>",
    "kimi-vl": "◁think▷{thought}◁/think▷{answer}<|im_end|>[EOS]",
    "kimi k3": "{thought}<|close|>think<|sep|><|open|>response<|sep|>{answer}"
    "<|close|>response<|sep|><|close|>message<|sep|><|end_of_msg|>",
    "gemma 3": "{answer}<end_of_turn>\n<eos>",
    "gemma 4": "<|channel>thought\n{thought}<channel|>{answer}<turn|>",
    "medgemma": "<unused94>thought\n{thought}<unused95>{answer}",
    "magistral": "[THINK]{thought}[/THINK]{answer}</s>",
    "gpt-oss": "<|channel|>analysis<|message|>{thought}<|end|>"
    "<|start|>assistant<|channel|>final<|message|>{answer}<|return|>",
    "gpt-oss, tokens skipped": "analysis{thought}assistantfinal{answer}",
    "muse": " to=self<|message|>{thought}<|eom|>"
    "<|start|>assistant to=user<|message|>{answer}<|eot|>",
    "inkling": "<|message_model|><|content_thinking|>{thought}<|end_message|>"
    "<|message_model|><|content_text|>{answer}<|end_message|><|content_model_end_sampling|>",
    "deepseek": f"{{thought}}</think>{{answer}}<{BAR}end▁of▁sentence{BAR}>",
    "seed": "<seed:think>{thought}</seed:think>{answer}<seed:eos>",
    "minimax": "<mm:think>{thought}</mm:think>{answer}[e~[",
    "ernie": "{thought}\n</think>\n<response>\n{answer}\n</response>\n",
    "exaone": "<thought>{thought}</thought>{answer}[|endofturn|]",
    "command": "{thought}<|END_THINKING|><|START_RESPONSE|>{answer}<|END_RESPONSE|>"
    "<|END_OF_TURN_TOKEN|>",
    "apertus": "<|inner_prefix|>{thought}<|inner_suffix|>{answer}<|assistant_end|>",
    "granite": "Here is my thought process: {thought} Here is my response: {answer}",
    "apriel": "{thought}\n[BEGIN FINAL RESPONSE]\n{answer}\n[END FINAL RESPONSE]\n<|end|>",
    "llama": "<|start_header_id|>assistant<|end_header_id|>\n\n{answer}<|eot_id|>",
    "smolvlm": " {answer}<end_of_utterance>",
    "xcomposer": "{answer}[UNUSED_TOKEN_145]\n",
    "phi": "{answer}<|end|><|endoftext|>",
    "llava-cot": "<SUMMARY>{thought}</SUMMARY><CONCLUSION>{answer}</CONCLUSION>",
    "solar": "<|think|>{thought}<|end|><|begin|>assistant<|content|>{answer}<|end|>",
    "hyperclova x": "{answer}<|endofturn|>Thanks.<|stop|>",
    "think as a special token": "<|think|>{thought}<|/think|>{answer}",
    "think, begun and ended": "<|begin_of_thinking|>{thought}<|end_of_thinking|>{answer}",
    "think, with its start and end": "<|think_start|>{thought}<|think_end|>{answer}",
    "open thoughts": "<|begin_of_thought|>{thought}<|end_of_thought|>{answer}",
    "solution": "<think>{thought}</think><SOLUTION>{answer}</SOLUTION>",
    "padded": "{answer}<pad><pad>",
    "fenced": "<think>{thought}</think>\n```text\n{answer}\n```\n",
    "boxed": "<thinking>{thought}</thinking>\\boxed{{{answer}}}",
    "two blocks": "<think>{thought}</think>Well.<THINK>{thought}</THINK>{answer}",
    "a block after": "{answer}\n<think>{thought}</think>",
    "a tag in the thought": "<think>End with </think>. {thought}</think>{answer}",
    "a tag too many": "<think>{thought}</think>{answer}</think>",
    "running on": "{answer}<|im_end|>\n<|im_start|>user\nThanks.<|im_end|></think>$error$No",
}
ANSWERS = [
    "$silent$",
    "$interrupt$Take the mug. $note$ It is red.",
    "<reasoning>Asked to.</reasoning>\n<action>[Grab] <think_tank> (1)</action><speak></speak>",
]


@pytest.mark.parametrize("model", FORMS)
def test_only_the_answer_is_left_of_each_models_reply(model):
    for answer in ANSWERS:
        assert answer_of(FORMS[model].format(thought=DOUBT, answer=answer)) == answer


@pytest.mark.parametrize(
    "thing",
    [
        "<|object_ref_start|>the mug<|object_ref_end|><|box_start|>(12,34),(56,78)<|box_end|>",
        "<ref>the mug</ref><box>[[12, 34, 56, 78]]</box>",
        "<|ref|>the mug<|/ref|><|det|>[[12, 34, 56, 78]]<|/det|>",
        'the <point x="12.5" y="40.1" alt="mug">mug</point>',
        'the <points coords="1 1 125 401">mug</points>',
        "the mug<loc0012><loc0034><loc0056><loc0078>",
    ],
)
def test_a_thing_that_is_pointed_at_keeps_only_its_name(thing):
    assert answer_of(f"$interrupt$Take {thing}.") == "$interrupt$Take the mug."


@pytest.mark.parametrize("name", ["box", "pad", "output", "point", "ref", "solution"])
def test_a_thing_that_is_named_like_a_tag_stays_in_the_humans_command(name):
    command = f"<action>[Grab] <{name}> (1)</action>"
    assert answer_of(command) == command


@pytest.mark.parametrize(
    "opener",
    ["<think>", "◁think▷", "[THINK]", "<|channel|>analysis<|message|>", "analysis", "<reasoning>"],
)
def test_a_reply_cut_off_inside_its_reasoning_says_nothing(opener):
    completion = read_completion(opener + DOUBT)

    assert (completion.answer, completion.unfinished) == ("", True)


def test_reasoning_with_nothing_after_it_says_nothing():
    assert answer_of(f"{DOUBT}</think>\n") == answer_of(f"<think>{DOUBT}</think>") == ""


@pytest.mark.parametrize("tag", ["reasoning", "reason", "scratchpad"])
def test_reasoning_tags_are_markup_outside_the_humans_format(tag):
    assert answer_of(f"<{tag}>{DOUBT}</{tag}>$done$") == "$done$"


def test_a_box_inside_a_sentence_leaves_the_sentence():
    assert answer_of("Take the <|begin_of_box|>red mug<|end_of_box|>.") == "Take the red mug."


@pytest.mark.parametrize(
    "text",
    [
        " $interrupt$I think 3 < 5, and 7 > 2 | 1.\n",
        "Analysis done. Here is my response: take the jar marked [think].",
        "<done/>",
        "",
    ],
)
def test_plain_text_is_untouched(text):
    assert answer_of(text) == text


PIECES = ["<think>", "</think>", "<thi", "nk>", "<|x|>", "<", "|", ">", "</s>", "<answer>", " "]
PIECES += ["analysis", "A", "assistant", "final", "\\boxed{", "}", "<action>", "<reasoning>"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_reading_twice_changes_nothing(raw):
    assert answer_of(answer_of(raw)) == answer_of(raw)


def test_markup_nested_without_end_is_no_answer():
    assert answer_of("<|" * 5000 + "x|>" * 5000) == ""
