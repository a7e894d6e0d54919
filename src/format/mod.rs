//! Plans as files: reading what people save, and writing every export.
