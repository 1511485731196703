"""The Assistant's seat as a Gymnasium environment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from egobench.assistant.diagnosis.results import LEVELS
from egobench.assistant.diagnosis.rewards import Rewards, checked_weights, weighted
from egobench.assistant.replies import DONE
from egobench.assistant.settings import EpisodeSettings
from egoboard.environment.opening import Opener, new_frames, pixels_of
from egoboard.environment.sampling import TaskSampler
from egoboard.environment.spaces import Frames, UnicodeText
from egoboard.evaluation.agents import Messages
from egoboard.evaluation.records import why_failed
from egoworld import FPS, FRAME_SIZE
from egoworld.clip import Pixels
from sim_worker.engines import Playthrough, RemotePlaythrough, Tick
from sim_worker.gateway.wire import openai_messages
from sim_worker.messages import EpisodeResult, Failure
from taskpacks import InputError

LONGEST_TEXT = 1 << 18
Json = dict[str, Any]


class AssistantEnv(gymnasium.Env[Json, str]):
    """Talk a simulated wearer through a task, under a standard run's settings.

    `copy.deepcopy` forks it and `pickle` saves it, at any step.

    Args:
        suite: A generated suite's name, "home" by default, or a suite's folder.
        taskpack: One TaskPack file, in place of a suite.
        frames: Without them nothing is drawn, and no OpenGL is needed.
        render_mode: With "rgb_array", `render()` gives the latest frame.
        prefetch: Open the next task while this one is played, in a second process.
        reward: "success" pays 1 for a strict success. "levels" adds the diagnosis's rewards for
            each turn, which no stall, loop or undoing can raise.
        weights: With "levels", how much each of "L1" to "L6" counts. One that is left out does not.
            By default Lk weighs k. `set_weights` changes them, for a curriculum.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}

    def __init__(
        self,
        suite: str | os.PathLike[str] | None = None,
        taskpack: str | os.PathLike[str] | None = None,
        frames: bool = True,
        render_mode: str | None = None,
        prefetch: bool = False,
        reward: str = "success",
        weights: Mapping[str, float] | None = None,
    ) -> None:
        if reward not in ("success", "levels"):
            raise InputError(f'reward: should be "success" or "levels", not {reward!r}')
        self._by_levels = reward == "levels"
        self._weights = checked_weights(None)
        if weights is not None:
            self.set_weights(weights)
        if suite is not None and taskpack is not None:
            raise InputError("Give either suite or taskpack")
        if not frames:
            self.metadata = self.metadata | {"render_modes": []}
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError('render_mode: may be "rgb_array", and only with frames')
        self.render_mode = render_mode
        self.action_space = UnicodeText(LONGEST_TEXT)
        most = EpisodeSettings().frame_cap if frames else 0
        self.observation_space = gymnasium.spaces.Dict(
            frames=Frames(FRAME_SIZE, most), text=UnicodeText(LONGEST_TEXT)
        )
        tasks = TaskSampler(
            os.fspath("home" if suite is None else suite),
            None if taskpack is None else Path(taskpack).expanduser(),
        )
        self._opener = Opener(tasks, frames=frames, prefetch=prefetch, rewards=self._by_levels)
        self._episode: Playthrough | RemotePlaythrough | None = None
        self._tick: Tick | None = None
        self._about: Json = {}
        self._has_ended = False
        self._latest_frame = b""

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        """Draw a task, and play its opening.

        Args:
            seed: The same seed and options give the same task. Without one, the next is drawn.
            options: `scenario` and `level` (from 1) narrow the draw. `task_id` names a task of the
                suite's public draw, which is never drawn otherwise unless the suite is fixed.

        Returns:
            The observation, and `info` with `task_id`, `category`, `scenario` and `level`.
        """
        super().reset(seed=seed)
        if self._episode:
            self._episode.close()  # first, so that the next takes its place in the same engine
        task, episode, self._tick, frames = self._opener.open(self.np_random, options or {})
        self._opener.look_ahead(self.np_random)
        self._episode, self._has_ended, self._latest_frame = episode, False, b""
        self._about = {"task_id": task.task_id, "category": task.category}
        self._about |= {"scenario": task.scenario} | ({"level": task.level} if task.level else {})
        return self._observe(self._tick, frames), self._info(self._tick)

    def step(self, action: str) -> tuple[Json, float, bool, bool, Json]:
        """Play one tick: the wearer hears the reply, and makes at most one move.

        Args:
            action: The model's raw reply, with any reasoning in it.

        Returns:
            observation: `frames`, a tuple of the new RGB arrays, and `text`, with what the wearer
                said between them. Both are empty after the last step.
            reward: 1 at the end of a strict success, and 0 otherwise. With "levels", the weighted
                mean of `info["rewards"]`, which has one for each level.
            terminated: The Assistant said done or ran out of ticks, and the episode is scored.
            truncated: The episode is void and has no score. `info["void"]` says why.
            info: As from `reset`. When terminated, `result` has `strict_success`, `completion`,
                `stop_reason`, `ticks` and `why_not_passed`.
        """
        episode, tick = self._under_way()
        if self._has_ended:
            raise ResetNeeded("The episode is over. Call reset() for another")
        if not isinstance(action, str):
            raise TypeError(f"An action is the reply's text, not {type(action).__name__}")
        earlier = tick.returns
        if tick.outcome is None:  # else the opening was void, which only a step can report
            tick = self._tick = episode.step(str(action))
        outcome = tick.outcome
        self._has_ended = outcome is not None
        scored = isinstance(outcome, EpisodeResult)
        reward = float(isinstance(outcome, EpisodeResult) and outcome.native.strict_success)
        info = self._info(tick)
        if self._by_levels:
            info["rewards"] = _rewards_between(earlier, tick)
            reward = weighted(info["rewards"], self._weights)
        observation = self._observe(tick, new_frames(tick))
        return observation, reward, scored, self._has_ended and not scored, info

    def set_weights(self, weights: Mapping[str, float]) -> None:
        """Weigh the levels otherwise from the next step on. A vector has `call("set_weights", …)`.

        Args:
            weights: As for the constructor, such as `{"L1": 1, "L2": 1}` while those are learned.
        """
        if not self._by_levels:
            raise InputError('weights: go with reward="levels"')
        self._weights = checked_weights(weights)

    def diagnosis(self) -> Json:
        """Diagnose the episode so far. It needs `reward="levels"`, and changes nothing.

        Returns:
            What `report.json` has as a task's `diagnosis`.
        """
        episode, _ = self._under_way()
        if (diagnosis := episode.diagnosis()) is None:
            raise InputError('A diagnosis needs reward="levels", and an episode that is not void')
        return diagnosis.model_dump(mode="json")

    def messages(self) -> Messages:
        """The request that a board would send now.

        Returns:
            OpenAI-style messages: the system prompt, and the history with its frames as data URLs.
            Empty once the episode is over.
        """
        _, tick = self._under_way()
        return openai_messages(tick.request) if tick.request else []

    def oracle_reply(self) -> str:
        """The best reply from this state, whatever has gone wrong so far. It changes nothing.

        Returns:
            A raw reply, from an oracle that knows the goal and the whole scene.
        """
        episode, tick = self._under_way()
        return DONE if tick.outcome else episode.oracle_reply()

    def render(self) -> Any:
        """Show what the wearer last saw.

        Returns:
            The latest frame as an RGB array if `render_mode` is "rgb_array", and else None.
        """
        return pixels_of(self._latest_frame) if self.render_mode and self._latest_frame else None

    def close(self) -> None:
        """Let go of the episode. `reset()` starts another."""
        if self._episode:
            self._episode.close()
        self._opener.close()
        self._episode = self._tick = None

    def _under_way(self) -> tuple[Playthrough | RemotePlaythrough, Tick]:
        if self._episode is None or self._tick is None:
            raise ResetNeeded("Call reset() first")
        return self._episode, self._tick

    def _observe(self, tick: Tick, frames: tuple[Pixels, ...]) -> Json:
        if tick.request is None:
            return {"frames": (), "text": ""}
        news = tick.request.messages[-1]
        self._latest_frame = news.images[-1] if news.images else self._latest_frame
        return {"frames": frames, "text": news.text}

    def _info(self, tick: Tick) -> Json:
        if isinstance(tick.outcome, Failure):
            return self._about | {"void": tick.outcome.message}
        return self._about | ({"result": summary(tick.outcome)} if tick.outcome else {})


def summary(result: EpisodeResult) -> Json:
    return {
        "strict_success": result.native.strict_success,
        "completion": result.native.completion,
        "stop_reason": result.stop_reason,
        "ticks": result.ticks,
        "why_not_passed": why_failed(result),
    }


def _rewards_between(earlier: Rewards | None, tick: Tick) -> Rewards:
    """A reply is judged by what it brings about, so part of its reward comes on later ticks."""
    if isinstance(tick.outcome, Failure):
        return dict.fromkeys(LEVELS, 0.0)
    if earlier is None or tick.returns is None:
        raise RuntimeError("This episode could not be diagnosed, so it has no rewards")
    return {level: tick.returns[level] - earlier[level] for level in LEVELS}
