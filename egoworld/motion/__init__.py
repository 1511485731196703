"""How the body moves: poses, grips, and their recording as an action is performed."""
