"""Claim verification by premises, after SMART."""
