"""Measures a head's drives and delays by moving its joints on a still base."""
