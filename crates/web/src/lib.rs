//! Pages, plots, feeds and the JSON API of tagcube.
