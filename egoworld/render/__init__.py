"""Drawing a scene with MuJoCo."""
