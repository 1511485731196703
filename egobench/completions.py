"""Separates a model's answer from its reasoning and its chat template's markup.

A server without a reasoning parser, or one that keeps special tokens, returns them in the text.
Changing a form here changes scores.
"""

import re
from dataclasses import dataclass

_MAX_PASSES = 4


@dataclass(frozen=True)
class Completion:
    answer: str
    unfinished: bool = False
    """It ends inside its reasoning, so the answer is empty."""
    starts_in_reasoning: bool = False
    """It closes reasoning that it never opened, because the chat template did."""
    has_reasoning: bool = False


def _any(*forms: str) -> str:
    return "|".join(forms)


# With an index, a tag is the Human's name for a thing.
_NO_INDEX = r"(?! ?\(\d)"
_THOUGHT = r"(?:think(?:ing)?|thoughts?)"
# Qwen, GLM, DeepSeek, InternVL and MiMo; with a prefix or suffix, Seed, MiniMax, ERNIE and Hunyuan.
_THINK = rf"(?:\w{{1,12}}[:|_])?{_THOUGHT}(?:[:_]\w{{1,60}})?"

# Formats of channels, in which everything before the answer's header is private.
_FINAL_CHANNEL = re.compile(
    _any(
        r"<\|channel\|>\s?final(?:\s?<\|constrain\|>\w{1,20})?\s?<\|message\|>",  # gpt-oss
        r"assistantfinal",  # gpt-oss, with its special tokens skipped
        r"to=user<\|message\|>",  # Muse
        r"<\|content_text\|>",  # Inkling
        r"<\|begin\|>assistant<\|content\|>",  # Solar
    )
)
_OPENS = _any(
    rf"<{_THINK}>{_NO_INDEX}",
    r"◁think▷",  # Kimi-VL
    r"<\|open\|>think<\|sep\|>",  # Kimi K3
    r"(?-i:\[THINK\])",  # Mistral
    rf"<\|(?:(?:start|begin)_(?:of_)?)?{_THOUGHT}(?:_start)?\|>",
    r"<\|(?:inner_prefix|content_thinking)\|>",
    r"<\|channel>|<unused94>",  # Gemma 4, MedGemma
    r"<\|channel\|>\s?(?:analysis|commentary)|(?-i:\Aanalysis(?=[A-Z]))|to=self<\|message\|>",
    r"\A\s*Here(?: is|'s) my thought process:|\A\s*Here are my reasoning steps:",  # Granite, Apriel
)
_CLOSES = _any(
    rf"</{_THINK}>",
    r"◁/think▷",
    r"<\|close\|>think<\|sep\|>",
    r"(?-i:\[/THINK\])",
    rf"<\|(?:(?:/|end_(?:of_)?){_THOUGHT}|{_THOUGHT}_end|inner_suffix)\|>",
    r"<channel\|>|<unused95>",
    r"\[BEGIN FINAL RESPONSE\]",
)
_ANSWER = r"(?:answer|response|final|final_answer|output|conclusion|solution)"
_ANSWER_STARTS = rf"<{_ANSWER}>{_NO_INDEX}|<\|(?:start_response|start_text|begin_of_solution)\|>"
_OWN_TURN = _any(
    r"<\|(?:im_start|start)\|>assistant",
    r"(?:<start_of_turn>|<\|turn>)model",
    r"<\|(?:start_header_id|header_start)\|>assistant",
    r"<[|\uff5c]assistant[|\uff5c]>",
)
_TURN_ENDS = _any(
    r"<\|(?:im_end|im_start|end|endoftext|end_of_text|end_of_sentence|end_of_turn(?:_token)?)\|>",
    r"<\|(?:eot|eot_id|eom|eom_id|eos|return|user|observation|end_message|end_of_msg)\|>",
    r"<\|(?:endofturn|stop)\|>",  # HyperCLOVA X
    r"<[|\uff5c](?:end▁of▁sentence|user)[|\uff5c]>",  # DeepSeek's bars are full-width
    r"<(?:end_of_utterance|end_of_turn|start_of_turn|turn\||eos|/s|seed:eos)>",
    r"\[UNUSED_TOKEN_145\]",  # InternLM-XComposer
    r"(?-i:\[EO[ST]\])|\[e~\[|\[\|endofturn\|\]",  # Kimi, MiniMax, EXAONE
)
# Where in the picture a thing is. Its name is kept.
_CORNERS = r"[\d\s.,()\[\]]{1,400}"
_GROUNDING = _any(
    rf"<\|(?:box|quad)_start\|>{_CORNERS}<\|(?:box|quad)_end\|>",  # Qwen
    rf"<\|det\|>{_CORNERS}<\|/det\|>",  # DeepSeek
    rf"<box>{_CORNERS}</box>|</?ref>{_NO_INDEX}",  # InternVL, MiniCPM-V
    r'<points? (?:x1?|coords)="[^<>]{1,400}>|</points?>',  # Molmo
    r"<(?:loc_?\d{1,4}|seg\d{3})>",  # PaliGemma, Florence
)
_MARKUP = _any(
    _GROUNDING,
    r"<\|(?:open|close)\|>\w{1,20}<\|sep\|>",
    r"<[|\uff5c][^<>\s]{1,60}[|\uff5c]>",  # any other special token, such as GLM-V's box
    rf"</(?:{_ANSWER}|assistant)>|<(?:s|bos|seed:bos)>|\[END FINAL RESPONSE\]",
    rf"<(?:pad|unk|special_\d{{1,4}}|extra_id_\d{{1,4}})>{_NO_INDEX}",
    r"\A```\w{0,12}\n|\n```\s{0,8}\Z",  # a code fence around all of it
    r"(?-i:\Athought\n)",  # what is left of Gemma 4's empty channel
)


def _scanner(opens: str, closes: str) -> re.Pattern[str]:
    kinds = {
        "opens": opens,
        "closes": closes,
        "response": r"Here(?: is|'s) my response:",
        "answer": _ANSWER_STARTS,
        "own_turn": _OWN_TURN,
        "ends": _TURN_ENDS,
        "markup": _MARKUP,
    }
    return re.compile(_any(*(f"(?P<{k}>{forms})" for k, forms in kinds.items())), re.IGNORECASE)


# <reasoning> is a part of the Human's reply format, and a model's own habit anywhere else.
_HUMANS_FORMAT = re.compile(r"<(?:action|speak)>", re.IGNORECASE)
_REASONING = "(?:reason(?:ing)?|analysis|scratchpad)"
_FOR_HUMAN = _scanner(_OPENS, _CLOSES)
_FOR_OTHERS = _scanner(_any(_OPENS, f"<{_REASONING}>"), _any(_CLOSES, f"</{_REASONING}>"))
_BOXED = re.compile(r"\\boxed\{(?:\\text\{([^{}]*)\}|([^{}]*))\}")


def answer_of(raw: str) -> str:
    """What a model said, less its reasoning and markup. Plain text is returned as it is.

    Idempotent, and linear in time. A reply that is cut off inside its reasoning gives "".
    """
    return read_completion(raw).answer


def read_completion(raw: str) -> Completion:
    """`answer_of`, with what the markup shows about how the reply began and ended."""
    first = latest = _one_pass(raw)
    # Taking a marker out can join its neighbours into another.
    for _ in range(_MAX_PASSES):
        again = _one_pass(latest.answer)
        if again.answer == latest.answer:
            return Completion(
                latest.answer, latest.unfinished, first.starts_in_reasoning, first.has_reasoning
            )
        latest = again
    return Completion("")


def _one_pass(raw: str) -> Completion:
    final = _FINAL_CHANNEL.search(raw)
    text = raw[final.end() :] if final else raw
    scanner = _FOR_HUMAN if _HUMANS_FORMAT.search(text) else _FOR_OTHERS
    # The stretches of text outside reasoning. The last that says anything is the answer.
    stretches: list[list[str]] = [[]]
    thinking = reasoned = unopened = False
    position = 0
    for marker in scanner.finditer(text):
        kind = marker.lastgroup
        if not thinking:
            stretches[-1].append(text[position : marker.start()])
        position = marker.end()
        if kind == "opens":
            thinking = reasoned = True
        elif kind == "closes" or (kind == "response" and thinking):
            if not reasoned:
                stretches, unopened = [], True
            stretches.append([])
            thinking, reasoned = False, True
        elif thinking:
            continue
        elif kind == "response":
            stretches[-1].append(marker[0])
        elif kind == "answer":
            stretches.append([])
        elif kind == "ends" or (kind == "own_turn" and "".join(stretches[-1]).strip()):
            break  # a server that missed the stop token lets the model write the next turns too
        elif kind == "own_turn":
            stretches.append([])
    else:
        stretches[-1].append(text[position:])
    if thinking:
        return Completion("", unfinished=True, has_reasoning=True)
    said = next((each for each in map("".join, reversed(stretches)) if each.strip()), "")
    said = _BOXED.sub(lambda box: (box[1] or box[2] or "").replace(r"\$", "$"), said)
    return Completion(
        raw if said == raw else said.strip(),
        starts_in_reasoning=unopened,
        has_reasoning=reasoned or bool(final),
    )
