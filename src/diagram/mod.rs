//! Draws a plan as cells, each tagged with its task or edge.
