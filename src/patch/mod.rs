//! Changes the code of an existing cubin.
