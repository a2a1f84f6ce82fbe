"""Real consumers in real time, under maxDelay and under a lag threshold, side by side."""
