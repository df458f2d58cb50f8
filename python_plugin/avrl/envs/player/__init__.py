"""Serves any `BaseEnv` to an ML-Agents trainer over the protocol of a Unity build."""
