"""Who did what: each recording's label, subject and split, from paths, columns and manifests."""
