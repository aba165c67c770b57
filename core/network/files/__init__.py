"""BIF, XMLBIF, XDSL and NET files."""
