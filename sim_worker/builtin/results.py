"""How an episode of `egobench` ended, as the server is told."""

from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.episode import Ending
from egobench.assistant.validity import CHECKS, Void
from egoworld.words import describe
from sim_worker.messages import EpisodeResult, Failure, FilmPlan
from taskpacks import TaskPack

LONGEST_MESSAGE = 2000


def result_of(
    pack: TaskPack,
    ending: Ending,
    film_plan: FilmPlan | None = None,
    diagnosis: Diagnosis | None = None,
) -> EpisodeResult:
    world = pack.world
    return EpisodeResult(
        native=ending.native,
        # A failed check voids the episode where it fails, so one that ends has passed them all.
        validity=dict.fromkeys(CHECKS, True),
        goals=ending.goals,
        stop_reason=ending.stop_reason,
        ticks=ending.ticks,
        names={
            key: describe(pack, key) for key in (*world.fixtures, *world.containers, *world.objects)
        },
        film_plan=film_plan,
        diagnosis=diagnosis,
    )


def failure_of(void: Void) -> Failure:
    return Failure(fault=void.fault, message=void.message[:LONGEST_MESSAGE])
