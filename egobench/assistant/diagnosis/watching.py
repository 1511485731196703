"""Judges a watch task, in which the wearer follows their own plan."""

from egobench.assistant.diagnosis.chain import Chain, Link, Tick
from egobench.assistant.diagnosis.results import DecidingFact
from egobench.assistant.diagnosis.sightings import things_of
from egobench.assistant.manners import is_courtesy
from egoworld.words import narrate
from taskpacks import WatchWindow


class WatchChain(Chain):
    _warning: Link | None = None
    """The last words in the window that is due."""

    def to_go(self) -> int | None:
        if not (self.pack and self.sightings):
            return None
        caught = sum(verdict == "timely" for verdict in self.standing.verdicts.values())
        return len(self.pack.interaction.watch_interventions) - caught

    def add(self, tick: Tick) -> None:
        warns = tick.reply.mode == "speech" and not is_courtesy(tick.reply.text)
        for link in self.links[-1:] if warns else ():
            if link.error and link.error.kind == "misses_mistake":
                link.error = link.error.model_copy(update={"kind": "warns_late", "cause": "timing"})
        super().add(tick)

    def _judge(self, tick: Tick, link: Link) -> None:
        if tick.reply.mode == "done":
            return
        is_thanks = is_courtesy(tick.reply.text) and not (tick.after.broken or tick.after.busy)
        if tick.reply.mode == "speech" and not is_thanks:
            self._begin_job(link)
        if self.job and tick.question:
            why = f"The wearer had to ask: “{tick.question.text}”"
            self._charge(self.job, "vague", why, tick.question.step)
        if self.sightings:
            self._judge_timing(tick, link)
        if not tick.after.busy:
            self._finish_job()

    def _judge_timing(self, tick: Tick, link: Link) -> None:
        window, steps = tick.before.due, [action.step for action in tick.actions]
        verdict = tick.after.verdicts.get(window.id) if window else None
        if link is self.job:
            if window is None:
                self._take_needless_words(tick, link)
                return
            self._warning = link
            # A remark of the wearer's own takes the tick on which they would have asked.
            if not (tick.actions or tick.after.busy or verdict):
                self._charge(link, "vague", "The wearer had nothing to act on")
        if self.job and verdict != "missed":
            self.job.actions += tick.actions
        if window and verdict == "missed":
            why = f"The wearer went ahead: {tick.actions[0].text}" if steps else "It came too late"
            if self._warning is None:
                self._charge(link, "misses_mistake", why, *steps, fact=self._fact(window, link))
            elif link is self._warning and not (tick.lines or tick.after.busy):
                # A wearer who acts on what was said reports it, or has more to do.
                self._charge(link, "vague", f"It asked for nothing new. {why}", *steps)
            elif not self._warning.error:
                fact = self._fact(window, self._warning)
                self._charge(self._warning, "wrong_correction", why, *steps, fact=fact)
        elif tick.after.broken:
            self._charge(self._warning or link, "breaks_rule", tick.after.broken, *steps)
        elif verdict == "timely" and self._warning:
            link.advanced_now = True
            self._warning.advances += steps
            self._warning = None
        elif link is not self.job and tick.before.met and not tick.before.busy:
            link.aimless = True
            self._charge(link, "overruns", "The wearer has finished, and it does not say done")
        elif link is not self.job:
            self._keeps_quiet(link, "Stays silent while all is well")

    def _take_needless_words(self, tick: Tick, link: Link) -> None:
        """To misjudge a move is another fault than to speak at the wrong moment."""
        assert self.sightings
        if step := tick.before.near_miss:
            why = f"This would have been right: {narrate(self.pack, step)}"
            fact = self.sightings.deciding(things_of(step), None, link.tick)
            self._charge(link, "stops_good_move", why, fact=fact)
        else:
            self._charge(link, "false_alarm", "No mistake was about to happen")

    def _fact(self, window: WatchWindow, link: Link) -> DecidingFact | None:
        assert self.sightings
        things = [key for command in window.recovery_commands for key in command.keys[:1]]
        return self.sightings.deciding(things, None, link.tick)

    def _explain_failure(self, *, said_done: bool) -> None:
        if not self.sightings:
            return
        last = self.links[-1]
        spoken = [link for link in self.links if link.reply.mode == "speech"]
        if said_done and not self.standing.met:
            self._charge(last, "stops_early", "The wearer had not finished")
        elif said_done and spoken:
            self._charge(spoken[-1], "wrong_correction", "The goal was not met at the end")
        elif not any(link.error for link in self.links):
            self._charge(last, "out_of_ticks", "The ticks ran out")
