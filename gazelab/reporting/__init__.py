"""Figures, HTML reports and video, from arrays and frames."""
