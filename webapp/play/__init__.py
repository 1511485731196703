"""Play: a person takes one seat of an episode, in the browser."""
