target_sources(points PRIVATE bands.c cells.c heights.c)
