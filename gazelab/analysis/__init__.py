"""Analyses of eye and head movements: arrays in, numbers out."""
