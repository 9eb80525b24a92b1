//! Finds cubins inside other files.
