"""Decision: answer a question from facts seen and heard at different times."""
