//! Line tables and frame descriptions.
