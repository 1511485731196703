"""Running episodes, as they happen, over websockets."""
