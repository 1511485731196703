"""`submit.py` runs in test_client.py, and `openenv_client.py` in integrations/."""


def test_agent(example, openai_model, short_suite, tmp_path):
    assert example("agent.py", short_suite, tmp_path / "out").startswith("100% passed")
    assert all(call.system.endswith("its place.") and call.images for call in openai_model.calls)


def test_fork(example):
    *_, oracle, _, done = example("fork.py").splitlines()
    assert oracle.startswith("reward 1") and done == "reward 0 in 1 ticks: $done$"


def test_rollouts(example, short_suite):
    assert example("rollouts.py", short_suite, 3).startswith("2 of 2 episodes passed")
