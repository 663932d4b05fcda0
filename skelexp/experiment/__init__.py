"""One run or one study, from settings to a result and its record. Nothing here prints."""
