"""L-TapNet+CDT, DCEN and their baselines, with each equation in a function of its own."""
