add_command(medianfilt SOURCES compute.c job.c main.c options.c window.c LIBRARIES rank raster
            PkgConfig::GDAL)
