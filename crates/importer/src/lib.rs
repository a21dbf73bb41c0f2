//! Reads bookmark exports and folksonomy data sets into a tagcube store, and writes them out.
