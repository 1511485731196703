"""Plays jobs for an Egoboard server: model gateway, engines, dialogue, video and upload."""
