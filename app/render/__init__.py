"""Templates, translations, and making other people's text safe."""
