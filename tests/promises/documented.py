"""The Python names that the docs show, with their members. "()" pins a class's arguments too.

A name that is not here may change freely.
"""

DOCUMENTED = {
    # docs/python.md
    "egoboard.evaluate": "",
    "egoboard.read_report": "",
    "egoboard.EvaluationReport": (
        "pass_rate interval completion void scored_pass_rate protocol output_dir tasks"
    ),
    "egoboard.Client": "() submit status wait runs boards leaderboard close __enter__",
    "egoboard.InputError": "",
    "egoboard.EvaluationFailed": "",
    "egoboard.ServerUnreachable": "",
    "gymnasium:egoboard/Assistant-v0": (
        "() reset step messages oracle_reply render close set_weights diagnosis"
    ),
    # docs/episodes.md
    "sim_worker.builtin.rehearse": "",
    "sim_worker.builtin.Rehearsal": "transcript result",
    "sim_worker.messages.EpisodeResult": "native",
    "sim_worker.messages.NativeOutcome": "strict_success",
    "taskpacks.load_taskpack": "",
    "taskpacks.TaskPack": "program",
    # docs/simulator.md
    "egoworld.World": "() step things holds score __enter__",
    "egoworld.Step": "clip",
    "egoworld.Clip": "frame frames key_frames visible legible",
    # It also says that InteractiveWorld's examples run, so these are the names that those may use.
    "egoworld.Simulator": (
        "launch actions close describe list_tasks list_worlds observe open_task open_world "
        "prepare_task render reset reward run score shutdown step switch_task switch_world "
        "__enter__"
    ),
    "egoworld.SimulatorConfig": "()",
    "egoworld.Action": (
        "() close grab look_around look_at open parse put_inside put_on to_command turn_left "
        "turn_off turn_on turn_right wait walk walk_forward"
    ),
    "egoworld.Observation": (
        "action_trace at frame_png frame_segments frames_png held objects "
        "objects_are_visible_only relations scene score task task_completed task_id"
    ),
    "egoworld.StepResult": (
        "error_code error_message observation outcomes success terminated timings truncated"
    ),
    "egoworld.TaskCatalog": "bundled get list",
    "egoworld.TaskSpec": "from_mapping load scene task_id taskpack",
    "egoworld.TaskPreparation": "observation score_baseline steps",
    "egoworld.SimulatorError": "",
    "egoworld.SimulatorConfigError": "",
    "egoworld.TaskCatalogError": "",
    "egoworld.TaskNotFoundError": "",
    "egoworld.TaskValidationError": "",
}
