"""The words of each language, by the symbols that the rules use. The Unicode CLDR adds its own; see `locales`."""
