//! Reads an intention into a plan.
