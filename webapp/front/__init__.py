"""The front page: what is measured, the boards, and the ways in."""
