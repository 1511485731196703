"""The deciding facts of a task, against the frames that the Assistant is really sent."""

from egobench.assistant.baselines import baseline
from egobench.assistant.evidence import unshown
from egobench.assistant.factory import make_episode
from egoworld.printing.layout import lay_out
from tests.egoworld.ocr import find_label, words


def play_with_frames(pack, human, render=False):
    """The oracle's episode, and for each tick the frames that had been in a request by then."""
    episode = make_episode(pack, human=human, render=render)
    oracle, sent, by_tick = baseline("oracle-verbal"), {}, []
    episode.reset()
    while not episode.over:
        sent |= dict.fromkeys(episode.conversation.kept[-1])
        by_tick.append(list(sent))
        episode.step(oracle(episode))
    return episode, by_tick


def facts_not_sent_in_time(pack):
    """Each fact must be in its own action's frames, before the next words or its `needed_at`."""
    # The scripted Human runs exactly the reference program, which the evidence is indexed by.
    episode, sent = play_with_frames(pack, "scripted")
    actions = [event for event in episode.trace.events if event.kind == "action"]
    turns = [event for event in episode.trace.events if event.kind == "assistant"]
    speaking = [turn.tick for turn in turns if turn.mode == "speech"]
    assert pack.story.evidence

    def arrives(index):
        return 0 if actions[index].tick is None else actions[index].tick + 1

    for fact in pack.story.evidence:
        if fact.source_index >= len(actions):
            continue  # The goal held before the script's last look.
        moments = [arrives(fact.needed_at)] if "needed_at" in fact.model_extra else speaking
        # What a watched wearer does after the last warning decides nothing.
        if needed := [tick for tick in moments if tick >= arrives(fact.source_index)]:
            clip = episode.trace.clips[actions[fact.source_index].step]
            # Print stays the same, so it may be read in any frame.
            frames = [it for it in sent[needed[0]] if fact.read or it.clip is clip]
            if missing := unshown(fact, frames):
                yield fact.statement, missing


def print_as_sent(pack):
    """Each label that a fact needs read, a sent frame that shows it, and how many words it has."""
    _, sent = play_with_frames(pack, "scripted", render=True)
    frames = sorted(sent[-1], key=lambda frame: -frame.worth)
    for label in dict.fromkeys(label for fact in pack.story.evidence for label in fact.read):
        frame = next(it for it in frames if label in it.clip.legible_labels([it.index]))
        _, mark = find_label(frame.clip.arrangement(frame.index), label)
        texts = lay_out(mark.content, mark.aspect).texts
        yield label, frame, len(words(" ".join(it.text for it in texts)))
