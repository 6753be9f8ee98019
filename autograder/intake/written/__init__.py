"""Finds written answers, in their cells or wherever else students put them."""
