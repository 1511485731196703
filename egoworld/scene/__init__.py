"""What stays the same through an episode: the things, the rooms and where the furniture stands."""
