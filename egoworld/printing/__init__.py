"""Labels, signs and documents: what they say, how they are laid out, and their pictures."""
