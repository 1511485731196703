"""What apps further up may follow."""

from django.dispatch import Signal

episode_changed = Signal()
"""New events or a new state, after commit. Gives `episode_id`."""

frame_arrived = Signal()
"""Gives `episode_id` and `jpeg`."""

ranking_changed = Signal()
"""A settled run's score or visibility changed, in the same transaction. Gives `board_id`."""

run_deleted = Signal()
"""In the same transaction, before its episodes are emptied. Gives `run`."""

frames_expiring = Signal()
"""Old frames are about to be deleted. A receiver returns the attempts whose frames it needs."""

reviewing = Signal()
"""Gives `user`. A receiver returns the attempts that they hold for review, unsubmitted."""

swept = Signal()
"""The sweeper's round, in which an app can redo what a lost message left undone."""
