"""Planning: find the one order or selection that meets the constraints."""
