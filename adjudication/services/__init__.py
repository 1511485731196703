"""Every change to a review. Each takes the review's lock first."""
