"""Accessibility: be the eyes of a blind wearer, who can act on position but not on looks."""
