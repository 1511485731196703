"""Every change to a run. Each service that changes one locks its row first."""
