"""What is measured, as step-wise environments with no network, process or file of their own."""
