target_sources(points PRIVATE header.c reader.c writer.c)
