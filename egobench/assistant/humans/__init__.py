"""The Humans, or user simulators: literal, model and scripted."""
