"""The tendon-driven human eye."""
