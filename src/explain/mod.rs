//! Describes instructions and their bits to people.
