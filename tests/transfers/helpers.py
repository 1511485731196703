from rubric import prepare_evidence
from sim_worker.release_run import read_run
from webapp.runs.models import Episode
from webapp.runs.services.reviews import ReviewResult, record_review
from webapp.transfers.services.importing import import_run
from webapp.transfers.services.request import ImportRequest


def import_as(user, path, **options):
    """Import a run directory, an archive or evidence. None is the operator."""
    return import_run(user, ImportRequest(path=path, source_name=path.name, owner=user, **options))


def all_values(entry, held):
    return {row.key: float(held) if row.graded else held for row in entry.criteria}


def review(episode, held):
    values = all_values(episode.task.rubric, held)
    record_review(episode, ReviewResult(values=values, basis=Episode.ReviewBasis.SINGLE))


def filled_evidence(run_dir, entry, held):
    """What someone gets by editing InteractiveWorld's pending file."""
    row = read_run(run_dir).episodes[entry.task_id].row
    pending = prepare_evidence(
        entry,
        run_evidence_sha256=row.run_evidence_sha256,
        validity=row.validity_evidence,
        native=row.native_taskpack_outcome,
    )
    return pending.filled(all_values(entry, held)).to_json()


def episode_of(run, task):
    return Episode.objects.get(run=run, task__name=task)
