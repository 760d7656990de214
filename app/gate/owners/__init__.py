"""Ownership files of every kind, read into one model: modules with reviewers and committers."""
