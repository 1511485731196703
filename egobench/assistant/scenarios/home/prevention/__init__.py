"""Prevention: watch in silence, and speak at the one moment that stops a mistake."""
