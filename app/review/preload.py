"""Imported by the process that the children are forked from, so that none of them pays for these imports."""

import gc

import app.review.analysis
import app.review.model.claims
import app.review.model.plan
import app.review.summary  # noqa: F401
from app.review.check import all_checks

all_checks()
gc.freeze()  # or a child's collector would copy every shared page
