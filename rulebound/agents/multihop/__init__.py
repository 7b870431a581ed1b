"""Robust multi-hop reasoning, after RBRA: making questions, answering them, and scoring the answers."""
