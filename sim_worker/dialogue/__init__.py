"""The episode protocol: the loop, the Assistant's seat, the Humans and the native outcome."""
