"""World models, measured by whether their imagined frames help a fixed planner to act.

This is our adaptation of World-in-World (arXiv 2510.18135). Its scores don't compare with that
paper's.
"""

PROTOCOL = 2
"""The tasks, the planners, the image distance and the simulator together decide scores."""
