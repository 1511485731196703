import pytest
from hypothesis import given
from hypothesis import strategies as st

from egobench.assistant.replies import Reply, parse_reply

TOKENS = ["$silent$", "$done$", "<done/>", "$interrupt$", "$error$", "$SILENT", "`$done$`"]
scraps = st.lists(st.sampled_from([*TOKENS, "`", "$", " ", "\n", "done"]) | st.text(max_size=6))
sentences = st.from_regex(r"[A-Z][a-z]{2,8} the [a-z]{1,8}\.", fullmatch=True)


@pytest.mark.parametrize(
    "raw",
    [
        *["$silent$", " $SILENT$\n", "`$silent$`", "```\n$silent$\n```", "$silent$ $silent$"],
        *["$silent", "**$silent$**", "", ".", "$interrupt$", "$error$ k"],
    ],
)
def test_silence(raw):
    assert parse_reply(raw) == Reply("silence")


@pytest.mark.parametrize(
    "raw",
    [
        *["$done$", "<done/>", "<DONE />", "`$done$`", "$done", "$done$$done$", "$done$."],
        *["All set! $done$", "$done$ Completed.", "Finished <done/>", "**$done$**"],
    ],
)
def test_done(raw):
    assert parse_reply(raw) == Reply("done")


@pytest.mark.parametrize(
    "raw",
    [
        "$interrupt$Turn left.",
        "$Error$ Turn left.",
        "`$interrupt$` Turn left.",
        "$interrupt Turn left.",
        "$interrupt$$interrupt$Turn left.",
        "Turn left. $interrupt$",
        "$interrupt$Turn left.$interrupt$",
        "They look lost. $interrupt$Turn left.",
        "$interrupt$Carry on. $error$Turn left.",
        "$silent$ Turn left.",
        "Turn left. $done$",
        "$interrupt$Turn left. <done/>",
        "Turn left.",
    ],
)
def test_speech(raw):
    assert parse_reply(raw) == Reply("speech", "Turn left.")


@pytest.mark.parametrize("raw", ["Done.", "It costs $5.", "$errors happen", "silent"])
def test_words_that_only_resemble_a_token_are_speech(raw):
    assert parse_reply(raw) == Reply("speech", raw)


@given(scraps.map("".join))
def test_any_text_gives_a_reply_that_can_be_stored(raw):
    reply = parse_reply(raw + "\x00\udc00")
    assert b"\x00" not in reply.text.encode()
    assert (len(reply.text) >= 2) == (reply.mode == "speech")
    assert not any(token in reply.text.lower() for token in TOKENS[:5])


@given(sentences, st.lists(st.sampled_from(TOKENS)), st.lists(st.sampled_from(TOKENS)))
def test_no_arrangement_of_tokens_loses_the_words_or_ends_the_episode(sentence, before, after):
    reply = parse_reply(" ".join([*before, sentence, *after]))
    assert reply == Reply("speech", sentence) == parse_reply(str(reply))


@pytest.mark.parametrize(
    ("raw", "reply"),
    [
        ("$silent$\n$note$Key in drawer.", Reply("silence", note="Key in drawer.")),
        ("$note$ Key in drawer.", Reply("silence", note="Key in drawer.")),
        ("$interrupt$Turn left. $NOTE$: then $done$", Reply("speech", "Turn left.", "then $done$")),
        ("Turn left. $note$then $done$", Reply("speech", "Turn left.", "then $done$")),
        ("$note$Key left. $interrupt$Turn left.", Reply("speech", "Turn left.", "Key left.")),
        ("$note$Soon $done$\n$interrupt$Turn left.", Reply("speech", "Turn left.", "Soon $done$")),
        ("$note$one\n$silent$\n$note$two", Reply("silence", note="one\n two")),
        ("$done$\n`$note$`All packed.", Reply("done", note="All packed.")),
        ("<think>$note$no</think>$silent$<|im_end|>", Reply("silence")),
    ],
)
def test_a_note_is_kept_apart_and_survives_being_sent_back(raw, reply):
    assert parse_reply(raw) == reply == parse_reply(str(reply))
