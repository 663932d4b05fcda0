"""Fusion: many measures of a clip's poses and motion, joined in one vector."""

from skelexp.representations.fusion.representation import Fusion

__all__ = ["Fusion"]
