//! Reads public bookmarks from social bookmarking sites into del.icio.us XML.
