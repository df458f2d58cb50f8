"""The audio observation: its format, the mixer that simulates sound and the sensor that windows it."""
