//! Source files and their lines.
